# bash's side of terminal.run. launch/shells/run.py describes the exchange.

# Sets a variable until the command is over. One that did not exist is exported if there is a third argument.
__orca_lend() {
    local had=${!1+=}${!1-}
    builtin printf -v "$1" %s "$2" || return 0
    __orca_lent+=("$1" "$2" "$had")
    if [[ $had ]]; then :; elif [[ ${3-} ]]; then export "$1"; else export -n "$1"; fi
}

# Undoes all that was done for a run. A variable that the command has set keeps its new value.
__orca_tidy() {
    set -- ${__orca_lent[@]+"${__orca_lent[@]}"}
    while (($#)); do
        if [[ ${!1-} != "$2" ]]; then :; elif [[ $3 ]]; then builtin printf -v "$1" %s "${3#=}" || :; else unset "$1" || :; fi
        shift 3
    done
    [[ ${PROMPT_COMMAND-} != *__orca_end* ]] || PROMPT_COMMAND=${PROMPT_COMMAND//"$__orca_ending"$'\n'}
    [[ ${preexec_functions[*]-} != *__orca_begin* ]] || __orca_leave_preexec
    unset __orca_lent __orca_tag __orca_text __orca_last __orca_ending
}

# Asks for the command, and sets the caller's `text`. It fails if the daemon has none for us.
__orca_fetch() {
    local name pagers
    [[ ! ${__orca_tag-} ]] || __orca_tidy
    builtin printf '\e]133;?;take;%s\a' "$1" >/dev/tty
    builtin read -r -d '{' text </dev/tty && IFS=, builtin read -r -d '}' name pagers text </dev/tty || return
    [[ $name ]] || return
    builtin printf -v text %b "$text"
    __orca_tag=";aid=$name" __orca_ending='{ __orca_end "${__orca_last-$_}" && __orca_pass "$_"; } 2>/dev/null'
    export -n __orca_tag __orca_ending # under `set -a`
    local IFS=' '
    for name in $pagers; do
        [[ $name != PAGER && $name != GIT_PAGER && ! ${!name-} ]] || __orca_lend "$name" cat exported
    done
}

# Whether the argument is whole and free of syntax errors. bash parses the line before it meets the `return`.
__orca_parses() {
    if ((BASH_VERSINFO[0] >= 4)); then
        builtin eval "return 0; { $1"$'\n}'
    else # an interactive bash 3.2 would go on to run the lines after an error
        (builtin eval "exit 0; { $1"$'\n}'; exit 1)
    fi
}

# Prepares `text` for an eval. Its last line keeps $? and $_, and lets the eval itself succeed: else a failed
# `test && echo` would end a shell under `set -e`.
__orca_stage() {
    __orca_text=$text
    local note=$'\n{ __orca_note "$_"; } 2>/dev/null'
    if __orca_parses "$text"; then
        __orca_text+=$note
    elif ((BASH_VERSINFO[0] < 4)); then
        # Its eval succeeds after a syntax error. The status is 2 unless the last line is reached after all, as
        # when the text turns on extglob. That line must not complete a text that ends in `|` or `&&`.
        __orca_status=2
        export -n __orca_status
        __orca_parses "$text"$'\n:' || __orca_text+=$note
    fi
    export -n __orca_text
}

__orca_note() {
    __orca_status=$? __orca_last=$1
    export -n __orca_status __orca_last
}

# The key's handler. It leaves a line in readline's buffer, and has the rest of the key's macro accept it.
__orca_take() {
    local text line word keymap action=redraw-current-line
    __bp_inside_preexec=0
    if __orca_fetch "${READLINE_LINE:+draft}"; then
        action=accept-line line=$text word=${text%%[ ;]*}
        [[ $text != *[\!^]* ]] || __orca_lend histchars ''
        if ((${#text} > 4096)) || [[ $text == *$'\n'* ]] || ! __orca_parses "$text"; then
            __orca_wrap eval
        elif __orca_may_unhook "$word" || ! __orca_is_writable PROMPT_COMMAND ||
            [[ ! -t 3 || ${PS0-} != *__orca_tag* ]]; then
            if [[ $text != *'#'* ]] && __orca_parses "$text; :"; then __orca_wrap; else __orca_wrap eval; fi
        else
            # The command is the whole line. Its end is marked before the user's hooks can print anything.
            PROMPT_COMMAND=$__orca_ending$'\n'${PROMPT_COMMAND-}
        fi
        # bash-preexec's hooks run after PS0, and what they print is not the command's either.
        [[ ! ${__bp_imported-}${bash_preexec_imported-} ]] || preexec_functions+=(__orca_begin)
        READLINE_LINE=$line READLINE_POINT=${#line}
    fi
    for keymap in emacs vi-insert vi-command; do
        builtin bind -m $keymap '"\e[9002~": '$action
    done
} 3>&2 2>/dev/null

# Whether the command, whose first word is the argument, could replace PROMPT_COMMAND, and our hook with it.
__orca_may_unhook() {
    local pattern='PROMPT_COMMAND|(^|[;&|{( ])(source|eval) |(^|[;&|{(]|then|do|else) *\. '
    [[ $text =~ $pattern || ${BASH_ALIASES[${1:-:}]-} =~ $pattern ]] || builtin declare -F -- "$1" >/dev/null
}

# Makes `line` one that marks its own end and puts our hook back. The history gets the command in its place.
__orca_wrap() {
    [[ ! ${1-} ]] || { __orca_stage && line='\eval -- "$__orca_text"'; }
    line="$line; $__orca_ending"
    [[ -t 3 && ${PS0-} == *__orca_tag* ]] || line='{ __orca_begin "$_" && __orca_pass "$_"; } 2>/dev/null; '$line
    [[ ! -o history ]] || ((${#text} > 65536)) || builtin history -s -- "$text"
    __orca_lend HISTIGNORE '*__orca_end*'
}

# Starts the line that is typed where readline cannot take a command: before bash 4.4, or with editing off.
__orca_ask() {
    local status=$? text modes=$(command stty -g </dev/tty)
    __orca_text=
    command stty -icanon -echo </dev/tty
    if __orca_fetch ''; then
        [[ ! -o history ]] || builtin history -s -- "${text:0:65536}" # which replaces this line there
        __orca_stage
    fi
    command stty "$modes" </dev/tty
    builtin printf '\e]133;C%s\a' "${__orca_tag-}" >/dev/tty
    return "$status"
} 2>/dev/null

__orca_begin() {
    local status=$?
    builtin printf '\e]133;C%s\a' "${__orca_tag-}" >/dev/tty
    [[ ${FUNCNAME[1]-} != __bp_* ]] || { __orca_leave_preexec && status=0; }
    return "$status"
} 2>/dev/null

__orca_leave_preexec() {
    local index
    for index in "${!preexec_functions[@]}"; do
        [[ ${preexec_functions[index]} != __orca_begin ]] || unset "preexec_functions[$index]"
    done
}

__orca_end() {
    local status=${__orca_status:-$?} wrapped=
    ((status < 256)) || status=2
    builtin printf '\e]133;D;%s%s\a' "$status" "${__orca_tag-}" >/dev/tty
    [[ ${PROMPT_COMMAND-} == *__orca_end* ]] || wrapped=1
    __orca_tidy
    unset __orca_status
    __orca_ended=1
    # After an open quote in an eval, bash 5.2 misreads the next line, unless another eval comes between.
    [[ ! $wrapped ]] || { builtin eval : && __orca_install; }
    return "$status"
}

__orca_bind() {
    local keymap line
    [[ -o emacs || -o vi ]] || return 0
    for keymap in emacs vi-insert vi-command; do
        if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
            builtin bind -m $keymap '"\e[24;8~": "\e[9001~\e[9002~"'
            # The last argument becomes $_ again. See __orca_install for the redirection.
            builtin bind -m $keymap -x '"\e[9001~": { __orca_take "$_"; } <&$((__bp_inside_preexec = 1, 0))'
        else
            line='\C-e\C-u'
            [[ $keymap != vi-insert ]] || line='\C-u'
            [[ $keymap != vi-command ]] || line=S
            line+=' __orca_ask \"$_\" && __orca_pass \"$_\"; \\eval -- \"$__orca_text\";'
            line+=' { __orca_end \"${__orca_last-$_}\" && __orca_pass \"$_\"; } 2>/dev/null\r'
            builtin bind -m $keymap "\"\\e[24;8~\": \"$line\""
        fi
    done
    __orca_bound=1
    export -n __orca_bound
}

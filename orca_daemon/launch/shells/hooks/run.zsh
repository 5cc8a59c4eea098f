# zsh's side of terminal.run. launch/shells/run.py describes the exchange.

# Sets a variable until the command is over. One that did not exist gets the flag $3, such as -x.
__orca_lend() {
    [[ ${parameters[$1]} != *readonly* ]] || return 0
    if ((${+parameters[$1]})); then
        __orca_lent+=($1 $2 "=${(P)1}")
        typeset -g $1=$2
    else
        __orca_lent+=($1 $2 '')
        typeset -g $3 $1=$2
    fi
}

# Undoes all that was done for a run. A variable that the command has set keeps its new value.
__orca_tidy() {
    local name ours had
    typeset -ga __orca_lent
    for name ours had in "${__orca_lent[@]}"; do
        if [[ ${(P)name} != "$ours" ]]; then :; elif [[ -n $had ]]; then typeset -g $name=${had#=}; else unset $name; fi
    done
    histchars=${__orca_histchars-$histchars}
    unset __orca_histchars __orca_lent __orca_tag __orca_text __orca_options __orca_prompt_options
}

# Asks for the command, and sets the caller's `text`. It fails if the daemon has none for us.
__orca_fetch() {
    emulate -L zsh
    local name pagers
    print -n "\e]133;?;take;$1\a" >$TTY
    read -r -d '{' text <$TTY && IFS=, read -r -d '}' name pagers text <$TTY && [[ -n $name ]] || return
    text=${(g::)text}
    typeset -g __orca_tag=";aid=$name"
    typeset -ga __orca_lent
    for name in ${=pagers}; do
        [[ $name != (|GIT_)PAGER && -z ${(P)name} ]] || __orca_lend $name cat -x
    done
    # zsh prints its sign for a missing final newline before any hook runs, so the end is marked in that.
    __orca_lend PROMPT_EOL_MARK $'%{\e]133;D;%?'$__orca_tag$'\a%}'"${PROMPT_EOL_MARK-%B%S%#%s%b}" +x
    # The command could replace the lists of hooks. Checking has a price, which is $pipestatus.
    name=${text%%[ ;]*}
    if [[ " $text ${aliases[$name]}" == *(_functions|[[:space:]\;\&\|{](source|eval|.)\ )* ]] || ((${+functions[$name]})); then
        __orca_check_soon
    fi
}

# Turns options on, and adds their opposites to the list that $1 names.
__orca_lend_options() {
    local list=$1 option
    shift
    builtin setopt no_local_options
    for option; do
        [[ -o $option ]] && continue
        builtin setopt "$option"
        case $option in no_*) option=${option#no_} ;; *) option=no_$option ;; esac
        builtin eval "$list+=($option)"
    done
}

# Whether `text` is whole and free of syntax errors: then a line that follows it stays a command of its own.
__orca_parses() {
    builtin setopt local_options no_all_export no_err_exit no_err_return
    local body="$text"$'\n__orca_next'
    builtin eval 'functions[__orca_parsed]=$body'
    body=$'\n'"${functions[__orca_parsed]-}"
    builtin unfunction __orca_parsed
    [[ $body == *$'\n\t__orca_next' ]]
}

# The key's widget. It runs under the user's options, since they decide whether the command parses.
__orca_take() { {
    local text
    __orca_fetch "${BUFFER:+draft}" || return 0
    builtin setopt no_local_options
    # The line is read as a script would be: `#` starts a comment, `!` is plain, and nothing is corrected.
    __orca_lend_options __orca_options interactive_comments no_correct no_correct_all
    builtin typeset -g +x __orca_histchars="$histchars" # no_bang_hist would come too late for this line
    histchars=$'\1\2#'
    __orca_lend_options __orca_prompt_options prompt_sp prompt_cr
    if ((${#text} > 16384)); then
        builtin typeset -g +x __orca_text="$text"
        BUFFER=' \eval -- "$__orca_text"'
    elif __orca_parses; then
        BUFFER=$text
    else
        BUFFER="\\eval -- ${(qq)text}" # which reports the error, where the editor would wait for more
    fi
    POSTDISPLAY= CURSOR=${#BUFFER}
    builtin zle .accept-line
} 2>/dev/null; }

# Starts the line that is typed where the editor is off.
__orca_ask() { {
    local code=$? text modes="$(command stty -g)"
    command stty -icanon -echo
    __orca_fetch '' || text=
    command stty "$modes"
    builtin setopt no_local_options
    __orca_lend_options __orca_prompt_options prompt_sp prompt_cr
    builtin typeset -g +x __orca_text="$text"
    builtin printf '\e]133;C%s\a' "${__orca_tag-}" >|$TTY
    return $code
} 2>/dev/null; }

# A line of ours goes to a history of its own, which zsh drops as soon as this hook returns.
__orca_history() {
    [[ $1 != *'"$__orca_text"'* ]] || builtin fc -p
}

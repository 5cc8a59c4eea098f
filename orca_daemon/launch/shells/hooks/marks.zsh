# Prompt marks for zsh. A hook's stderr goes nowhere, to keep it out of `set -x`. That takes a second pair of
# braces, because zsh ignores a function's own redirections when it calls it as a hook.

# Sets the caller's `url` to the argument, percent-encoded, or to its first $2 bytes.
__orca_encode() {
    emulate -L zsh -o extended_glob -o no_multibyte
    local MATCH MBEGIN MEND
    url=${${1[1,$2]}//(#m)[^a-zA-Z0-9\/._~-]/%${(l:2::0:)$(([##16]#MATCH))}}
    (($#1 <= $2)) || url+=';cut=1'
}

# Last of the precmd hooks, so that it sees the prompt that the others built.
__orca_prompt() { {
    local code=$? route=line
    [[ ! -o zle ]] || route=key
    builtin setopt no_local_options ${__orca_options[@]+"${__orca_options[@]}"} \
        ${__orca_prompt_options[@]+"${__orca_prompt_options[@]}"}
    () {
        emulate -L zsh
        local input=$'%{\e]133;B\a%}' greeting="133;?;prompt;zsh;$route;$$;$HOST" url
        __orca_encode $PWD 4096
        print -rn -- $'\e]133;D;'$code$__orca_tag$'\a\e]'$greeting$'\a\e]7;file://'$HOST$url$'\a\e]133;A\a' >$TTY
        __orca_tidy
        PS1=${PS1//$input}$input
        typeset -g +x PS1
        __orca_install
    }
} 2>/dev/null; }

__orca_preexec() { {
    builtin setopt no_local_options ${__orca_options[@]+"${__orca_options[@]}"}
    () {
        emulate -L zsh
        local mark=$__orca_tag url
        histchars=${__orca_histchars-$histchars}
        unset __orca_options __orca_histchars
        if [[ -z $mark && $1 == [^\ ]* ]]; then
            __orca_encode $1 600
            mark=";cmdline_url=$url"
        fi
        print -rn -- $'\e]133;C'$mark$'\a' >$TTY
    } "$1"
} 2>/dev/null; }

__orca_install() {
    emulate -L zsh
    local keymap
    typeset -ga precmd_functions preexec_functions zshaddhistory_functions
    precmd_functions=(${precmd_functions:#__orca_prompt} __orca_prompt)
    preexec_functions=(${preexec_functions:#__orca_preexec} __orca_preexec)
    zshaddhistory_functions=(${zshaddhistory_functions:#__orca_history} __orca_history)
    # At every prompt, because plugins make keymaps and reset them, some as late as the first one.
    [[ $route == key ]] || return 0
    zle -N __orca_take
    for keymap in main emacs viins vicmd visual; do
        bindkey -M $keymap '\e[24;8~' __orca_take
    done
}

# A scheduled command runs after the next round of precmd hooks, whatever has been done to their list. It has
# no braces around it, because they would empty $_.
__orca_check_soon() {
    builtin zmodload -F zsh/sched b:sched && builtin sched +0 '__orca_check "$_" && : "$_"'
}

__orca_check() { {
    local code=$?
    if [[ " ${precmd_functions[*]-} " != *' __orca_prompt '* ]]; then
        if () { return $code; }; then __orca_prompt; else __orca_prompt; fi
    fi
    return $code
} 2>/dev/null; }

#include run.zsh

__orca_check_soon

# Prompt marks for zsh. This is the .zshenv of a borrowed ZDOTDIR; zsh finds the user's other files by itself
# once that is put back. The functions come first, so that the user's aliases do not expand inside them.
@RESTORE@

__orca_cwd() {
    emulate -L zsh -o extended_glob -o no_multibyte
    local MATCH MBEGIN MEND
    print -rn -- $'\e]7;file://'$HOST${PWD//(#m)[^a-zA-Z0-9\/._~-]/%${(l:2::0:)$(([##16]#MATCH))}}$'\a'
}

# Last of the precmd hooks, so that it sees the prompt that the others built.
__orca_prompt() {
    local code=$? input=$'%{\e]133;B\a%}'
    emulate -L zsh
    {
        [[ -n $__orca_ended ]] || print -n "\e]133;D;$code\a"
        __orca_cwd
        print -n '\e]133;A\a'
    } >$TTY
    unset __orca_ended __orca_text
    PS1=${PS1//$input}$input
    typeset -g +x PS1
    __orca_install
} 2>/dev/null

__orca_preexec() {
    builtin print -n '\e]133;C\a' >|$TTY
}

__orca_install() {
    emulate -L zsh
    typeset -ga precmd_functions preexec_functions
    precmd_functions=(${precmd_functions:#__orca_prompt} __orca_prompt)
    preexec_functions=(${preexec_functions:#__orca_preexec} __orca_preexec)
}

# terminal.run types these two around an `eval`, the second in an `always` block. Their marks leave out what
# the user's own hooks print before and after, and zsh's sign for a missing final newline.
__orca_run() {
    local code=$?
    [[ ! -o err_exit ]] || code=0
    emulate -L zsh
    typeset -g __orca_tag=";aid=$1"
    (($# == 1)) || typeset -g __orca_text=$(<$2)
    print -n "\e]133;C$__orca_tag\a" >$TTY
    return code
} 2>/dev/null

__orca_end() {
    local code=$?
    emulate -L zsh
    print -n "\e]133;D;$code$__orca_tag\a" >$TTY
    typeset -g __orca_ended=1
    __orca_install
}

# A scheduled command runs after the first round of precmd hooks, whatever .zshrc did to their list.
zmodload -F zsh/sched b:sched && sched +0 __orca_prompt

[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || source "${ZDOTDIR-$HOME}/.zshenv"

# Prompt marks for bash. In POSIX mode bash reads the file that ENV names and no other, so this undoes that
# mode and then loads what a login shell would have.
@RESTORE@
if shopt -oq posix; then
    set +o posix
    shopt -u inherit_errexit shift_verbose 2>/dev/null
    [[ ${HISTFILE-} != ~/.sh_history ]] || HISTFILE=~/.bash_history
fi

# The functions come first, so that the user's aliases do not expand inside them. Their stderr goes
# nowhere, to keep them out of `set -x`.

# Sets the caller's `url` to the working folder, percent-encoded.
__orca_encode_cwd() {
    local LC_ALL=C rest=$PWD plain code
    url=
    while [[ $rest ]]; do
        plain=${rest%%[!a-zA-Z0-9/._~-]*}
        url+=$plain
        rest=${rest:${#plain}}
        [[ $rest ]] || break
        builtin printf -v code %d "'${rest:0:1}"
        builtin printf -v code %%%02X $((code & 255))
        url+=$code
        rest=${rest:1}
    done
}

# Last of the prompt commands, so that it sees the PS1 that the others built.
__orca_prompt() {
    local status=${__orca_status:-$?} input='\[\e]133;B\a\]' output='\e]133;C\a' ended= url=$PWD
    [[ ${__orca_ended-} ]] || ended=$'\e]133;D;'$status${__orca_tag-}$'\a'
    unset __orca_ended __orca_status __orca_tag __orca_text
    # The letters are spelled out because in some locales a-z takes in accented ones.
    [[ $url != *[!abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._~-]* ]] || __orca_encode_cwd
    # One write, because each one wakes the daemon and sends every subscriber a message.
    builtin printf '%s\e]7;file://%s%s\a\e]133;A\a' "$ended" "${HOSTNAME-}" "$url" >/dev/tty
    __orca_append PS1 "$input" || builtin printf '\e]133;B\a' >/dev/tty
    __orca_append PS0 "$output" || :
    __orca_install
} 2>/dev/null

# Fails if the variable is read-only, where an assignment would abandon the caller.
__orca_append() {
    local text=${!1-}
    builtin printf -v "$1" %s "${text//"$2"}$2" && export -n "$1"
}

__orca_keep() {
    __orca_status=$?
    return "$__orca_status"
}

__orca_install() {
    local command others=()
    if ! builtin printf -v PROMPT_COMMAND %s "${PROMPT_COMMAND-}" 2>/dev/null; then
        # Audit set-ups make it read-only. The prompt then prints the marks as it is expanded.
        command='$(__orca_status=$?; (__orca_prompt); exit $__orca_status)'
        [[ ${PS1-} == *"$command"* ]] || builtin printf -v PS1 %s "$command${PS1-}" 2>/dev/null || :
        { __orca_append PS1 '\[\e]133;B\a\]' && __orca_append PS0 '\e]133;C\a'; } 2>/dev/null || :
        unset __orca_ended
    elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        # Each element gets the command's own $? and PIPESTATUS. Element 0 is left to the user, because that
        # is the one that `PROMPT_COMMAND=...` replaces.
        for command in "${PROMPT_COMMAND[@]}"; do
            [[ $command == __orca_prompt ]] || others+=("$command")
        done
        PROMPT_COMMAND=("${others[@]:-}" __orca_prompt)
    elif [[ ${PROMPT_COMMAND-} != *__orca_prompt* ]]; then
        PROMPT_COMMAND=$'__orca_keep && :\n'${PROMPT_COMMAND-}$'\n__orca_prompt'
        export -n PROMPT_COMMAND
    fi
}

# terminal.run types `__orca_run NAME [FILE]; eval ...; __orca_end`. Both hand $? on, unless that would end a
# shell under `set -e`. Their marks leave out what the user's own hooks print before and after.
__orca_run() {
    local status=$?
    __orca_tag=";aid=$1"
    [[ $# == 1 ]] || IFS= builtin read -r -d '' __orca_text <"$2" || :
    export -n __orca_tag __orca_text # under `set -a`
    builtin printf '\e]133;C%s\a' "$__orca_tag" >/dev/tty
    [[ $- == *e* ]] || return "$status"
} 2>/dev/null

__orca_end() {
    local status=$?
    builtin printf '\e]133;D;%s%s\a' "$status" "${__orca_tag-}" >/dev/tty
    __orca_ended=1
    __orca_install
    [[ $- == *e* ]] || return "$status"
}

[[ ! -r /etc/profile ]] || . /etc/profile
if [[ -r ~/.bash_profile ]]; then
    . ~/.bash_profile
elif [[ -r ~/.bash_login ]]; then
    . ~/.bash_login
elif [[ -r ~/.profile ]]; then
    . ~/.profile
fi
__orca_install

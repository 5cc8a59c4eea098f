# Become the login shell $1, with the hook $2 if there is one.
[ -n "$2" ] || exec "$1" -l
case ${1##*/} in
fish) exec "$1" -l -C "$2" ;;
nu) exec "$1" -l -e "$2" ;;
pwsh) exec "$1" -Login -NoLogo -NoExit -Command "$2" ;;
esac

# bash and zsh load a hook only from a file. Its first line removes it, and gives ENV or ZDOTDIR back.
if ! __orca_dir=$(mktemp -d 2>/dev/null) || ! { printf '%s\n' "$2" >"$__orca_dir/.zshenv"; } 2>/dev/null; then
    [ -z "$__orca_dir" ] || rm -rf -- "$__orca_dir"
    printf '\033]133;?;unhooked;file;%s\007' "${1##*/}"
    exec "$1" -l
fi
export __orca_dir
if [ "${1##*/}" = zsh ]; then
    [ -z "${ZDOTDIR+set}" ] || export __orca_was="$ZDOTDIR"
    export ZDOTDIR="$__orca_dir"
    exec "$1" -l
fi
[ -z "${ENV+set}" ] || export __orca_was="$ENV"
# Apple's bash 3.2 does not read ENV.
[ "$1:$(uname)" != /bin/bash:Darwin ] || exec "$1" --init-file "$__orca_dir/.zshenv"
export ENV='$__orca_dir/.zshenv'
exec "$1" --login --posix

# What a terminal's bash reads first. In POSIX mode bash reads the file that ENV names and no other, so this
# undoes that mode and then loads what a login shell would have.
@RESTORE@
if shopt -oq posix; then
    set +o posix
    shopt -u inherit_errexit shift_verbose 2>/dev/null
    [[ ${HISTFILE-} != ~/.sh_history ]] || HISTFILE=~/.bash_history
fi

# The functions come first, so that the user's aliases do not expand inside them.
#include marks.bash
#include run.bash

[[ ! -r /etc/profile ]] || . /etc/profile
if [[ -r ~/.bash_profile ]]; then
    . ~/.bash_profile
elif [[ -r ~/.bash_login ]]; then
    . ~/.bash_login
elif [[ -r ~/.profile ]]; then
    . ~/.profile
fi
#include install.bash

# How Apple's bash 3.2 starts. As a login shell it reads no file of our choice, not even the one that ENV names.
# So it is told to read none at all, and is given a prompt command that reads this.

# bash has tried to load the history by now, from no file. It would have cut the real one to its default size.
HISTFILE=${__orca_histfile:-~/.bash_history}
[[ ${__orca_histfile-} ]] || export -n HISTFILE
[[ $(export -p) == *' HISTSIZE='* ]] || unset HISTSIZE
[[ $(export -p) == *' HISTFILESIZE='* ]] || unset HISTFILESIZE
unset PROMPT_COMMAND __orca_histfile
#include start.bash
\: "${HISTSIZE=500}"
# Turning the history on loads it. All that follows is in one group, or it would be added to the history.
{
    if [[ -o history ]]; then \set +o history && \set -o history; fi
    \builtin eval "${PROMPT_COMMAND-}"
}

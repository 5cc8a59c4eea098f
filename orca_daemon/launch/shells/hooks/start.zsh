# The .zshenv of a borrowed ZDOTDIR; zsh finds the user's other files by itself once that is put back. The
# hook comes first, so that the user's aliases do not expand inside it.
@RESTORE@
#include marks.zsh

[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || source "${ZDOTDIR-$HOME}/.zshenv"

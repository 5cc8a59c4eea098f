# A DEBUG trap that stands in for a preexec hook would take our prompt hook for the user's next command, so it
# is made to pass over ours. No function can do that, because bash hides the trap from them. Printing to a
# closed descriptor fails only if there is a trap, which spares most shells a fork.
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || __orca_trapping=(1)
if [[ ${__orca_trapping-} ]] || ! \builtin trap -p DEBUG >&- 2>&-; then
    \builtin eval "! __orca_plan_trap $(\builtin trap -p DEBUG)" || \builtin trap -- "$__orca_trap" DEBUG
    \builtin unset __orca_trap
fi
__orca_install

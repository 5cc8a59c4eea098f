# A DEBUG trap that stands in for a preexec hook would take our prompt hook for the user's next command, so it
# is made to pass over ours. No function can do that, because bash hides the trap from them. Printing to a
# closed descriptor fails only if there is a trap, which spares most shells a fork.
\builtin trap -p DEBUG >&- 2>&- || \builtin eval "__orca_spare_trap $(\builtin trap -p DEBUG)"
__orca_install

# Runs a command in the interactive shell, then ends it with that status and without a word. However the
# command ends, the prompt comes next, and by then its errors and tables have been printed.
#include status.ps1
function global:__orca_ended {
    function global:prompt { [Environment]::Exit((__orca_status $global:?)) }
}
__orca_ended
__orca_begin
. (__orca_block @COMMAND@)

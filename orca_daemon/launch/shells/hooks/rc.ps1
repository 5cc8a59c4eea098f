# PowerShell reads its profile for a script too, which has no use for the hook.
if (-not [Console]::IsInputRedirected -and -not [Console]::IsOutputRedirected -and
    ($env:ORCA_TERMINAL -or ((Test-Path /bin/stty) -and (/bin/stty speed) -eq '@SPEED@'))) {
@HOOK@
}

# Prompt marks for PowerShell 5.1 and 7, loaded after the user's profile.
#include status.ps1

function global:__orca_mark([string] $Body) { "$([char]27)]$Body$([char]7)" }

# Wraps `prompt` again whenever something has replaced it. A copy, such as the one that a virtual environment
# calls from its own prompt, still calls the function that it wrapped, and adds no marks.
function global:__orca_ended {
    if ([object]::ReferenceEquals($function:prompt, $__orca.Prompt)) { return }
    $own = $function:prompt
    $function:global:prompt = {
        $ok = $global:?
        $outermost = $MyInvocation.MyCommand.Name -eq 'prompt' -and -not $__orca['Inside']
        if ($outermost) {
            $__orca.Inside = $true
            $marks = __orca_mark "133;D;$(__orca_status $ok)$($__orca.Tag)"
            __orca_tidy
            $route = if (__orca_bind) { 'key' } else { 'line' }
            $marks += __orca_mark "133;?;prompt;pwsh;$route;$PID;$([Net.Dns]::GetHostName())"
            $here = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
            $parts = $here.Split([IO.Path]::DirectorySeparatorChar) | ForEach-Object { [uri]::EscapeDataString($_) }
            $url = ($parts -join '/') -replace '^(\w)%3A', '/$1:'
            [Console]::Write($marks + (__orca_mark "7;file://$url") + (__orca_mark '133;A'))
        }
        try {
            # The user's prompt may read $?, and this is the one way to make it false without a trace.
            if (-not $ok) { Write-Error '' -ErrorAction Ignore }
            $text = & $own
        } finally {
            if ($outermost) { $__orca.Inside = $false }
        }
        if ($outermost) { "$($text | Select-Object -First 1)$(__orca_mark '133;B')" } else { $text }
    }.GetNewClosure()
    $__orca.Prompt = $function:prompt
}

#include run.ps1

if ((Get-Command PSConsoleHostReadLine -ErrorAction Ignore) -and "$function:PSConsoleHostReadLine" -notmatch '__orca') {
    $global:__orca_read_line = $function:PSConsoleHostReadLine
    function global:PSConsoleHostReadLine {
        $line = & $__orca_read_line
        __orca_ended
        __orca_begin
        if ($null -ne $__orca['Text']) { return __orca_start }
        if ($line -match '^[^ ]') {
            $cut = if ($line.Length -gt 200) { ';cut=1' }
            $start = $line.Substring(0, [Math]::Min($line.Length, 200)) -replace '[\uD800-\uDBFF]$'
            [Console]::Write((__orca_mark "133;C;cmdline_url=$([uri]::EscapeDataString($start))$cut"))
        } elseif ($line.Trim()) { [Console]::Write((__orca_mark '133;C')) }
        $line
    }
}
__orca_ended

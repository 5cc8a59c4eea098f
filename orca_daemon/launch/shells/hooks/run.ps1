# PowerShell's side of terminal.run. launch/shells/run.py describes the exchange.

# Asks for the command, and says whether the daemon had one for us.
function global:__orca_fetch([string] $Draft) {
    [Console]::Write((__orca_mark "133;?;take;$Draft"))
    $read = [Text.StringBuilder]::new()
    while (($key = [Console]::ReadKey($true).KeyChar) -ne '}') {
        if ($key -eq [char]3) { return $false }
        if ($key -eq '{') { $null = $read.Clear() } else { $null = $read.Append($key) }
    }
    $name, $pagers, $text = $read.ToString().Split(',')
    if (-not $name) { return $false }
    $__orca.Tag, $__orca.Text, $__orca.Lent = ";aid=$name", [uri]::UnescapeDataString($text), @{}
    foreach ($name in $pagers.Split(' ')) {
        if (-not $name) { continue }
        $had = [Environment]::GetEnvironmentVariable($name)
        if ($had -or $name -in 'PAGER', 'GIT_PAGER') {
            $__orca.Lent[$name] = $had
            [Environment]::SetEnvironmentVariable($name, 'cat')
        }
    }
    $true
}

# Undoes all that was done for a run. A variable that the command has set keeps its new value.
function global:__orca_tidy {
    if ($__orca['Lent']) {
        foreach ($name in $__orca.Lent.Keys) {
            if ([Environment]::GetEnvironmentVariable($name) -cne 'cat') { continue }
            if ($__orca.Lent[$name]) { Set-Item "Env:$name" $__orca.Lent[$name] } else { Remove-Item "Env:$name" }
        }
    }
    $__orca.Tag, $__orca.Text, $__orca.Lent = '', $null, $null
}

# Binds the key, and says whether PSReadLine is there to take it. A change of the edit mode drops all bindings.
function global:__orca_bind {
    if (-not (Get-Module PSReadLine) -or "$function:PSConsoleHostReadLine" -notmatch '__orca') { return $false }
    $take = {
        $editor, $line, $cursor = [Microsoft.PowerShell.PSConsoleReadLine], '', 0
        $editor::GetBufferState([ref] $line, [ref] $cursor)
        if (-not (__orca_fetch $(if ($line) { 'draft' }))) { return }
        # The editor only shows the command and remembers it. __orca_start gives it to PowerShell.
        $problems = $null
        $null = [Management.Automation.Language.Parser]::ParseInput($__orca.Text, [ref] $null, [ref] $problems)
        $shown = if (-not $problems -and $__orca.Text.Length -le 4096) { $__orca.Text } else { '' }
        $editor::Replace(0, $line.Length, $shown)
        $editor::AcceptLine()
    }
    $chord = @{ Chord = [string][char]0xF8F0; ScriptBlock = $take }
    Set-PSReadLineKeyHandler @chord
    if ((Get-PSReadLineOption).EditMode -eq 'Vi') { Set-PSReadLineKeyHandler @chord -ViMode Command }
    $true
}

# Marks the start of the command, and returns it as the line to run.
function global:__orca_start {
    $text, $__orca.Text = $__orca.Text, $null
    [Console]::Write((__orca_mark "133;C$($__orca.Tag)"))
    if (-not (__orca_parse $text)) { return '' }
    # If the command replaces `prompt`, nothing would mark its end. An alias comes before any function.
    Set-Alias -Scope Global prompt __orca_next_prompt
    $text
}

function global:__orca_next_prompt {
    $ok = $global:?
    Remove-Item Alias:prompt
    __orca_ended
    if ((Get-History -Count 1).ExecutionStatus -eq 'Completed') { $__orca.Ok = $ok }
    if (-not $ok) { Write-Error '' -ErrorAction Ignore }
    prompt
}

# `. (__orca_ask)` is typed where there is no PSReadLine.
function global:__orca_ask {
    if (-not (__orca_fetch '')) { return {} }
    $text, $__orca.Text = $__orca.Text, $null
    __orca_begin
    [Console]::Write((__orca_mark "133;C$($__orca.Tag)"))
    __orca_block $text
}

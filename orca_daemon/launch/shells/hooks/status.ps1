# The status of a command as one number. PowerShell has only $?, which a script block does not hand on, and
# $LASTEXITCODE, which is stale unless a native program was the last thing to fail.
if (-not (Test-Path Variable:global:__orca)) {
    $global:__orca = @{ Ok = $null; LastError = $null; LastStatement = $null; Tag = ''; Prompt = $null }
}

function global:__orca_begin {
    $__orca.Ok = $__orca.LastStatement = $__orca.CallsNothing = $null
    $__orca.LastError = $global:Error | Select-Object -First 1
}

# Returns the text's syntax tree, or else reports its errors as a failure.
function global:__orca_parse([string] $Text) {
    $problems = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($Text, [ref] $null, [ref] $problems)
    if ($problems) {
        $__orca.Ok = $false
        $global:Error.Insert(0, [Management.Automation.ParseException]::new($problems))
        $Host.UI.WriteErrorLine($global:Error[0].Message)
        return
    }
    if ($tree.EndBlock) { $__orca.LastStatement = $tree.EndBlock.Statements | Select-Object -Last 1 }
    $__orca.CallsNothing = -not $tree.Find({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
    $tree
}

function global:__orca_block([string] $Text) {
    $tree = __orca_parse $Text
    if (-not $tree) { return {} }
    if (-not $tree.EndBlock -or -not $tree.EndBlock.Unnamed) { return $tree.GetScriptBlock() }
    [scriptblock]::Create($Text + "`n`n" + '$__orca.Ok = $?; __orca_ended')
}

function global:__orca_ended {}

function global:__orca_status([bool] $Ok) {
    Set-StrictMode -Off
    $finished = $null -ne $__orca.Ok
    if ($finished) { $Ok = $__orca.Ok }
    if ($Ok) { return 0 }
    $failure = $global:Error | Select-Object -First 1
    if (-not [object]::ReferenceEquals($failure, $__orca.LastError)) {
        $at, $last = $failure.InvocationInfo, $__orca.LastStatement.Extent
        $earlier = $at.ScriptLineNumber -lt $last.StartLineNumber -or
            ($at.ScriptLineNumber -eq $last.StartLineNumber -and $at.OffsetInLine -lt $last.StartColumnNumber)
        # Write-Error at the prompt itself gives no position.
        if (-not $at.ScriptLineNumber) { $earlier = "$last" -notmatch 'Write-Error' }
        if (-not ($finished -and $last -and $earlier)) { return 1 }
    }
    # A line such as `return` leaves $? as the command before it had.
    if ($__orca['CallsNothing']) { return 0 }
    if ($global:LASTEXITCODE) { $global:LASTEXITCODE } else { 1 }
}

# The launcher for Windows without Git Bash. It starts the prebuilt binary, and cannot build one.
#
# HookEvent is the name of the hook event. Entry is the path from which Claude Code starts the other hooks without a
# shell, and is updated first; other hosts omit it.
param([Parameter(Mandatory)][string]$HookEvent, [string]$Entry)
$ErrorActionPreference = 'Stop'

$root = Split-Path -Parent $PSScriptRoot
$binary = $null
foreach ($relativePath in 'libexec/hookify.exe', 'libexec/windows-x86_64/hookify.exe') {
    $candidate = [IO.FileInfo](Join-Path $root $relativePath)
    if (-not $binary -and $candidate.Exists -and $candidate.Length -gt 0) { $binary = $candidate }
}

if (-not $binary) {
    $message = "[hookify]`nNo rule can be checked, so tool calls are denied: this plugin has no binary for Windows, " +
        'and building one needs Git Bash. Fix: install the prebuilt plugin, or Git for Windows and Rust 1.100 or later.'
    if ($HookEvent -eq 'UserPromptSubmit') {
        @{ systemMessage = $message } | ConvertTo-Json -Compress
    } elseif ($HookEvent -eq 'PreToolUse') {
        $decision = @{ hookEventName = $HookEvent; permissionDecision = 'deny'; permissionDecisionReason = $message }
        @{ hookSpecificOutput = $decision } | ConvertTo-Json -Compress
    }
    exit 0
}

if ($Entry) {
    $installed = [IO.FileInfo]$Entry
    $isCurrent = $installed.Exists -and $installed.Length -eq $binary.Length -and
        $installed.LastWriteTimeUtc -eq $binary.LastWriteTimeUtc
    if (-not $isCurrent) {
        try {
            $null = [IO.Directory]::CreateDirectory($installed.DirectoryName)
            $copy = $binary.CopyTo("$Entry.$PID", $true)
            $copy.LastWriteTimeUtc = $binary.LastWriteTimeUtc
            Move-Item -LiteralPath $copy.FullName -Destination $Entry -Force
        } catch {
            $env:HOOKIFY_BUILT = "hookify could not install its binary as $Entry, so tool calls are denied: $_"
        }
    }
}

# The binary inherits the standard streams. PowerShell's call operator would decode its output in the console's code page.
$startInfo = New-Object Diagnostics.ProcessStartInfo $binary.FullName, $HookEvent
$startInfo.UseShellExecute = $false
$process = [Diagnostics.Process]::Start($startInfo)
$process.WaitForExit()
exit $process.ExitCode

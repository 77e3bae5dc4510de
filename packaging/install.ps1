# Installs the tackroom binary of one release on Windows, after checking it against that release's SHA256SUMS.
#
#   TACKROOM_INSTALL_DIR    where it goes (default: ~\.local\bin)
#   TACKROOM_DOWNLOAD_URL   the folder that holds the release's files, for a mirror

# A block of its own, so that `irm ... | iex` leaves the caller's settings alone.
& {
    Set-StrictMode -Version 3
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'

    [string] $url = if ($env:TACKROOM_DOWNLOAD_URL) { $env:TACKROOM_DOWNLOAD_URL } else { '@URL@' }
    [string] $folder = if ($env:TACKROOM_INSTALL_DIR) { $env:TACKROOM_INSTALL_DIR } else { Join-Path $HOME '.local\bin' }
    if (-not $url) { throw 'This installer was built with no address. Set TACKROOM_DOWNLOAD_URL.' }

    [string] $scratch = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())
    New-Item -ItemType Directory -Path $scratch | Out-Null
    try {
        [string] $sums = Join-Path $scratch 'SHA256SUMS'
        Invoke-WebRequest -UseBasicParsing -Uri "$url/SHA256SUMS" -OutFile $sums
        # Windows on Arm runs this one too.
        $line = Select-String -LiteralPath $sums -Pattern '^(\w{64})  (tackroom-v[\w.-]+-x86_64-pc-windows-msvc)\.zip$'
        if (-not $line) { throw 'The release has no archive for Windows. Run: cargo install --locked tackroom-cli' }
        [string] $expected = $line.Matches[0].Groups[1].Value
        [string] $name = $line.Matches[0].Groups[2].Value

        [string] $archive = Join-Path $scratch "$name.zip"
        Invoke-WebRequest -UseBasicParsing -Uri "$url/$name.zip" -OutFile $archive
        if ((Get-FileHash -Algorithm SHA256 -LiteralPath $archive).Hash -ne $expected) {
            throw "$name.zip does not match its checksum, so nothing was installed. Try again, or from another mirror."
        }

        Expand-Archive -LiteralPath $archive -DestinationPath $scratch
        New-Item -ItemType Directory -Force -Path $folder | Out-Null
        Copy-Item -Force -LiteralPath (Join-Path $scratch "$name/tackroom.exe") -Destination $folder
    } finally {
        Remove-Item -Recurse -Force -LiteralPath $scratch
    }

    Write-Output "installed $(Join-Path $folder 'tackroom.exe')"
    if ($env:PATH.Split([IO.Path]::PathSeparator) -notcontains $folder) {
        Write-Output "$folder is not on PATH: add it under 'Edit environment variables for your account'"
    }
}

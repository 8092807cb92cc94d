"""Builds and records importers/dotnet/Program.cs with the .NET SDK that is on the PATH."""
import os
import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "importers/dotnet/Program.cs"
ENVIRONMENT = {**os.environ, "DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1",
               "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
OLDEST_SDK = 8

# Collections, modules, methods, contention, exceptions and IL maps.
USUAL_KEYWORDS = 0x2C019
RANDOM_ALLOCATIONS = 0x800_0000_0000

PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<OutputType>Exe</OutputType><TargetFramework>net{}.0</TargetFramework>
<UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit>
<EnableSourceControlManagerQueries>false</EnableSourceControlManagerQueries>
</PropertyGroup></Project>"""
NO_FEEDS = "<configuration><packageSources><clear/></packageSources></configuration>"


def run(*words: str | Path, **variables: str) -> str:
    done = subprocess.run(["dotnet", *words], env=ENVIRONMENT | variables, capture_output=True,
                          text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout


def find_version() -> int:
    """0 without an SDK."""
    sdks = run("--list-sdks").splitlines() if shutil.which("dotnet") else []
    return max((int(line.split(".")[0]) for line in sdks), default=0)


def build(folder: Path, debug_type: str = "portable", *properties: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(SOURCE, folder)
    (folder / "depot.csproj").write_text(PROJECT.format(find_version()))
    (folder / "nuget.config").write_text(NO_FEEDS)
    run("build", folder, "-c", "Release", "-o", folder / "out", "--disable-build-servers",
        f"-p:DebugType={debug_type}", *(f"-p:{one}" for one in properties),
        DOTNET_CLI_HOME=str(folder))
    return folder / "out/depot.dll"


def record(trace: Path, *words: str | Path, keywords: int = USUAL_KEYWORDS) -> str:
    providers = ["Microsoft-DotNETCore-SampleProfiler:0:5", f"Depot-Orders:{2**64 - 1:#x}:5",
                 f"Microsoft-Windows-DotNETRuntime:{keywords:#x}:5"]
    return run(*words, DOTNET_EnableEventPipe="1", DOTNET_EventPipeOutputPath=str(trace),
               DOTNET_EventPipeOutputStreaming="1", DOTNET_EventPipeConfig=",".join(providers))

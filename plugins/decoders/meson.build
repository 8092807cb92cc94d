# One folder for each plugin.
subdir('windows-events')
subdir('dotnet-events')

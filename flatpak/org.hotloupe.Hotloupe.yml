# docs/install.md says how to build this, and what has been tried.
id: org.hotloupe.Hotloupe
runtime: org.gnome.Platform
runtime-version: '51'
sdk: org.gnome.Sdk
command: hotloupe

finish-args:
  # The window. X11 needs shared memory, and GTK draws with the GPU.
  - --socket=wayland
  - --socket=fallback-x11
  - --share=ipc
  - --device=dri
  # A trace names binaries, debug files and sources anywhere, and they are opened without a dialog.
  # This includes the system's, under /run/host. Exports are written through the file dialog.
  - --filesystem=host:ro
  # "host" leaves out a home that is under /root or /var.
  - --filesystem=home:ro
  # Runtimes leave the names of their JIT code in /tmp/perf-PID.map.
  - --filesystem=/tmp:ro
  # So traces are unpacked in the application's own cache, which is on disk.
  - --env=TMPDIR=/var/tmp
  # The build ids of the running kernel and its modules tell whether /proc/kallsyms fits a trace.
  - --filesystem=/sys/kernel/notes:ro
  - --filesystem=/sys/module:ro
  # Symbol servers, each after the user has agreed.
  - --share=network
  # Recording needs --talk-name=org.freedesktop.Flatpak, which undoes the whole sandbox. Hotloupe asks
  # those who record to add it: see docs/recording.md.

add-extensions:
  # org.hotloupe.Hotloupe.Plugin.NAME holds NAME.so. The version is that of the plugin interface.
  org.hotloupe.Hotloupe.Plugin:
    version: '1'
    directory: lib/hotloupe/extensions
    subdirectories: true
    no-autodownload: true
    autodelete: true

modules:
  - libraries.yml
  - grammars.yml

  # Its headers stay, since extensions are built against them.
  - name: hotloupe
    buildsystem: meson
    config-opts: [--libdir=lib, -Dauto_features=enabled, -Dtests=false]
    build-options:
      cppflags: -I/app/include
    post-install:
      - mkdir -p /app/lib/hotloupe/extensions
      - install -Dt /app/share/licenses/hotloupe ../LICENSE
    sources:
      - type: dir
        path: ..
        skip: [.flatpak-builder, .git, .mypy_cache, build, build-asan, build-newest, build-windows,
               node_modules,
               data/grammars/c, data/grammars/c-sharp, data/grammars/cpp, data/grammars/go,
               data/grammars/java, data/grammars/javascript, data/grammars/python,
               data/grammars/rust, data/grammars/typescript]

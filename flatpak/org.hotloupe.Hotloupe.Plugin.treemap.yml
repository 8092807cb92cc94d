# The example plugin as an extension. For one of your own, change the name and the source.
id: org.hotloupe.Hotloupe.Plugin.treemap
branch: '1'
build-extension: true
runtime: org.hotloupe.Hotloupe
runtime-version: master
sdk: org.gnome.Sdk//51
appstream-compose: false
separate-locales: false

modules:
  - name: treemap
    buildsystem: simple
    build-commands:
      - meson setup build --buildtype=release
      - meson compile -C build
      - install -Dt $FLATPAK_DEST build/treemap.so
    sources:
      - type: dir
        path: ../plugins/example

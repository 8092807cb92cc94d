# What Hotloupe links with, beyond the GNOME runtime.
name: libraries
buildsystem: simple
build-commands: ['true'] # this module only holds the others
modules:
  - name: capstone
    buildsystem: cmake-ninja
    builddir: true
    config-opts:
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_INSTALL_LIBDIR=lib
      - -DBUILD_SHARED_LIBS=ON
      - -DBUILD_STATIC_LIBS=OFF
      - -DCAPSTONE_BUILD_CSTOOL=OFF
      - -DCAPSTONE_BUILD_TESTS=OFF
      - -DCAPSTONE_ARCHITECTURE_DEFAULT=OFF
      - -DCAPSTONE_ARM64_SUPPORT=ON
      - -DCAPSTONE_X86_SUPPORT=ON
    post-install:
      - install -Dt /app/share/licenses/capstone ../LICENSE.TXT ../LICENSE_LLVM.TXT
    cleanup: [/include, /lib/cmake, /lib/pkgconfig]
    sources:
      - type: archive
        url: https://github.com/capstone-engine/capstone/archive/refs/tags/5.0.7.tar.gz
        sha256: 6427a724726d161d1e05fb49fff8cd0064f67836c04ffca3c11d6d859e719caa

  # Only libelf and libdw, and what goes into them.
  - name: elfutils
    buildsystem: simple
    build-options:
      cflags: -O2 -Wno-error
    build-commands:
      - ./configure --prefix=/app --libdir=/app/lib --disable-debuginfod --disable-libdebuginfod
        --disable-demangler --disable-nls
      - make -j $FLATPAK_BUILDER_N_JOBS install
        SUBDIRS='config lib libelf libcpu backends libebl libdwelf libdwfl libdw'
      - install -Dt /app/share/licenses/elfutils COPYING COPYING-LGPLV3
    cleanup: [/etc, /include, /lib/pkgconfig, '*.a']
    sources:
      - type: archive
        url: https://sourceware.org/elfutils/ftp/0.192/elfutils-0.192.tar.bz2
        sha256: 616099beae24aba11f9b63d86ca6cc8d566d968b802391334c91df54eab416b4

  - name: libdeflate
    buildsystem: cmake-ninja
    builddir: true
    config-opts:
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_INSTALL_LIBDIR=lib
      - -DLIBDEFLATE_BUILD_GZIP=OFF
      - -DLIBDEFLATE_BUILD_STATIC_LIB=OFF
    post-install:
      - install -Dt /app/share/licenses/libdeflate ../COPYING
    cleanup: [/include, /lib/cmake, /lib/pkgconfig]
    sources:
      - type: archive
        url: https://github.com/ebiggers/libdeflate/archive/refs/tags/v1.23.tar.gz
        sha256: 1ab18349b9fb0ce8a0ca4116bded725be7dcbfa709e19f6f983d99df1fb8b25f

  # Only libgvc and the layout of dot. `dot -c` writes the list of plugins that libgvc reads.
  - name: graphviz
    buildsystem: simple
    build-options:
      # Its C is older than what GCC 14 and later accept by default.
      cflags: -O2 -std=gnu17 -fpermissive -w
      env:
        PARTS: cdt cgraph pathplan common pack xdot label gvc dotgen
    build-commands:
      - ./autogen.sh NOCONFIG
      - ./configure --prefix=/app --libdir=/app/lib --disable-static --disable-swig
        --with-included-ltdl --without-expat --without-ortho --without-pangocairo --without-x
      - make graphviz_version.h
      - make -C libltdl
      - make -C lib -j $FLATPAK_BUILDER_N_JOBS all SUBDIRS="$PARTS" pdf_DATA=
      - make -C lib install SUBDIRS="$PARTS" pdf_DATA=
      - make -C plugin/dot_layout install
      - make install-pkgincludeHEADERS
      - make -C cmd/dot install-binPROGRAMS bin_PROGRAMS=dot
      - dot -c
      - install -Dt /app/share/licenses/graphviz COPYING
    cleanup: [/bin, /include, /lib/pkgconfig, /share/man, '*.la']
    sources:
      - type: archive
        url: https://gitlab.com/graphviz/graphviz/-/archive/2.42.4/graphviz-2.42.4.tar.bz2
        sha256: a1ca0c4273d96bbf32fbfcbb784c8da2e38da13e7d2bbf9b24fe94ae45e79c4c

  # The demanglers, which are linked statically.
  - name: libiberty
    subdir: libiberty
    config-opts: [--enable-shared]
    no-make-install: true
    post-install:
      - install -Dt /app/lib pic/libiberty.a
      - install -Dt /app/include/libiberty ../include/ansidecl.h ../include/demangle.h
        ../include/libiberty.h
      - install -Dt /app/share/licenses/libiberty COPYING.LIB
    cleanup: [/include, /lib]
    sources:
      - type: archive
        url: https://ftp.gnu.org/gnu/binutils/binutils-2.44.tar.xz
        sha256: ce2017e059d63e67ddb9240e9d4ec49c2893605035cd60e92ad53177f4377237

  - name: md4c
    buildsystem: cmake-ninja
    config-opts:
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_INSTALL_LIBDIR=lib
      - -DBUILD_MD2HTML_EXECUTABLE=OFF
    post-install:
      - install -Dt /app/share/licenses/md4c LICENSE.md
    cleanup: [/include, /lib/cmake, /lib/pkgconfig, '/lib/libmd4c-html*']
    sources:
      - type: archive
        url: https://github.com/mity/md4c/archive/refs/tags/release-0.5.2.tar.gz
        sha256: 55d0111d48fb11883aaee91465e642b8b640775a4d6993c2d0e7a8092758ef21

  - name: tree-sitter
    no-autogen: true
    make-args: [PREFIX=/app]
    make-install-args: [PREFIX=/app]
    post-install:
      - install -Dt /app/share/licenses/tree-sitter LICENSE
    cleanup: [/include, /lib/pkgconfig, '*.a']
    sources:
      - type: archive
        url: https://github.com/tree-sitter/tree-sitter/archive/refs/tags/v0.22.6.tar.gz
        sha256: e2b687f74358ab6404730b7fb1a1ced7ddb3780202d37595ecd7b20a8f41861f

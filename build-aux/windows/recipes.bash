# How `dependencies` builds each library. A recipe runs in the unpacked source of its package.
# shellcheck disable=SC2154,SC2164 # cross.bash sets the folders, and a recipe runs under `set -e`

# shellcheck disable=SC2034 # for the script that sources this
libraries=(
    zlib gettext pcre2 libffi glib2.0
    libpng1.6 pixman cairo fribidi harfbuzz pango1.0
    bzip2 xz-utils libzstd libarchive capstone tree-sitter libiberty graphviz md4c
    nghttp2 libpsl libsoup3
    libjpeg-turbo tiff gdk-pixbuf graphene libepoxy gtk4 libadwaita-1 icons
)

with_meson() {
    meson setup _build --cross-file "$cross_file" --prefix "$prefix" --libdir lib \
        --buildtype plain --wrap-mode nodownload --auto-features disabled "$@"
    meson install -C _build
}

with_cmake() {
    cmake -GNinja -B _build -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 \
        -DCMAKE_C_COMPILER="$target-gcc" -DCMAKE_CXX_COMPILER="$target-g++" \
        -DCMAKE_RC_COMPILER="$target-windres" -DCMAKE_FIND_ROOT_PATH="$prefix" \
        -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR:PATH=lib \
        -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=ON "$@"
    ninja -C _build install
}

configure() {
    ./configure --host="$target" --prefix="$prefix" --disable-dependency-tracking CFLAGS=-w "$@"
}

# link_dll NAME ARGUMENT...
link_dll() {
    "$target-gcc" -w -shared -o "$prefix/bin/lib$1.dll" -Wl,--out-implib,"$prefix/lib/lib$1.dll.a" \
        "${@:2}"
}

# describe MODULE VERSION LIBS [INCLUDE_FOLDER]
describe() {
    printf '%s\n' "Name: $1" "Description: $1" "Version: $2" "Libs: -L$prefix/lib $3" \
        "Cflags: -I$prefix/include/${4-}" >"$prefix/lib/pkgconfig/$1.pc"
}

recipe_zlib() {
    link_dll z -O2 ./*.c
    cp zlib.h zconf.h "$prefix/include"
    describe zlib 1.2.13 -lz
}

# With no iconv, libintl cannot recode a catalogue. All of ours are in UTF-8 already.
recipe_gettext() {
    cd gettext-runtime
    configure --disable-{static,java,csharp,libasprintf,c++} --enable-threads=windows
    make -C intl install
}

recipe_pcre2() {
    with_cmake -DPCRE2_BUILD_{TESTS,PCRE2GREP}=OFF -DBUILD_STATIC_LIBS=OFF -DPCRE2_SUPPORT_JIT=ON
}

recipe_libffi() {
    [[ -x configure ]] || autoreconf --force --install
    configure --disable-{static,docs,multi-os-directory}
    make install
}

recipe_glib2_0() {
    with_meson -Dtests=false -Dglib_debug=disabled
    # Builds that use this GLib must run this machine's tools.
    sed -i -E 's#^(glib_compile_(resources|schemas))=.\{bindir\}#\1=/usr/bin#' \
        "$prefix/lib/pkgconfig/gio-2.0.pc"
}

recipe_libpng1_6() {
    with_cmake -DPNG_{TESTS,STATIC,EXECUTABLES}=OFF -DCMAKE_C_FLAGS=-O1
}

recipe_pixman() {
    with_meson -Dsse2=enabled -Doptimization=1
}

# libtool makes only archives of cairo here, so the DLLs are linked by hand.
recipe_cairo() {
    configure --disable-{shared,xlib,xcb,ft,fc,interpreter,trace} --enable-{win32,gobject} \
        ax_cv_c_float_words_bigendian=no CPPFLAGS=-U_FORTIFY_SOURCE
    sed -i 's/-Wp,-D_FORTIFY_SOURCE=2//' src/Makefile util/cairo-gobject/Makefile
    make -C src install
    make -C util/cairo-gobject install
    cd "$prefix/lib"
    link_dll cairo -Wl,--whole-archive libcairo.a -Wl,--no-whole-archive \
        -lpixman-1 -lpng16 -lz -lgdi32 -lmsimg32
    link_dll cairo-gobject -Wl,--whole-archive libcairo-gobject.a -Wl,--no-whole-archive \
        -lcairo -lgobject-2.0 -lglib-2.0
    rm libcairo{,-gobject}.{a,la}
}

recipe_fribidi() {
    with_meson -Ddocs=false
}

recipe_harfbuzz() {
    link_dll harfbuzz -fno-{exceptions,rtti,threadsafe-statics} -Wa,-mbig-obj src/harfbuzz.cc
    install -Dt "$prefix/include/harfbuzz" src/hb*.h
    describe harfbuzz 6.0.0 -lharfbuzz harfbuzz
}

recipe_pango1_0() {
    # This version logs a critical for each font that DirectWrite cannot name, and Wine has such.
    sed -i 's/if (!pango_font_description_get_family (description))/if (!description)/' \
        pango/pangowin32-fontmap.c
    sed -i -E "/^subdir\('(utils|examples|tests|tools)'\)/d" meson.build
    with_meson
}

recipe_bzip2() {
    link_dll bz2 -O1 blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c \
        libbz2.def
    cp bzlib.h "$prefix/include"
}

recipe_xz_utils() {
    configure --disable-{static,nls,xz,xzdec,lzmadec,lzmainfo,scripts,doc} CFLAGS='-w -O1'
    make -C src/liblzma install
}

recipe_libzstd() {
    link_dll zstd -O1 -DZSTD_DISABLE_ASM lib/{common,compress,decompress}/*.c
    cp lib/zstd{,_errors}.h "$prefix/include"
    describe libzstd 1.5.4 -lzstd
}

recipe_libarchive() {
    configure --disable-{static,bsdtar,bsdcat,bsdcpio,acl,xattr,posix-regex-lib} \
        --without-{openssl,iconv,xml2,expat,lz4,libb2} lt_cv_deplibs_check_method=pass_all
    make install
}

recipe_capstone() {
    link_dll capstone -Iinclude -DCAPSTONE_HAS_{X86,ARM,ARM64} -DCAPSTONE_USE_SYS_DYN_MEM \
        ./*.c arch/{X86,ARM,AArch64}/*.c
    cp -r include/capstone "$prefix/include"
    describe capstone 4.0.2 -lcapstone capstone
}

recipe_tree_sitter() {
    link_dll tree-sitter -O1 -Ilib/{src,include} lib/src/lib.c
    cp -r lib/include/tree_sitter "$prefix/include"
    describe tree-sitter 0.20.7 -ltree-sitter
}

# Only the demanglers, in the folders where MSYS2's binutils has them.
recipe_libiberty() {
    "$target-gcc" -w -O1 -c -Iinclude -DHAVE_{STDLIB,STRING,LIMITS}_H \
        libiberty/{cp-demangle,rust-demangle,safe-ctype}.c
    "$target-ar" rcs libiberty.a ./*.o
    install -Dt "$prefix/lib/binutils" libiberty.a
    install -Dt "$prefix/include/libiberty" include/{ansidecl,demangle,libiberty}.h
}

# One DLL with the dot layout built in: the build system of this version cannot cross-build.
recipe_graphviz() {
    local -a sources
    cd lib
    printf '#define %s\n' HAVE_{UNISTD_H,SYS_TYPES_H,STRCASECMP,STRNCASECMP,VSNPRINTF,INTPTR_T} \
        'PACKAGE_VERSION "2.42.2"' 'DEFAULT_DPI 96' 'BUILDDATE ""' >config.h
    touch builddate.h compat.h
    echo '#include <pcre2posix.h>' >regex.h
    bison -d -o cgraph/grammar.c cgraph/grammar.y
    flex -i -o cgraph/scan.c cgraph/scan.l
    bison -d -o common/htmlparse.c common/htmlparse.y
    sed -i 's/yy/aag/g' cgraph/{grammar.[ch],scan.c}
    sed -i 's/yy/html/g' common/htmlparse.[ch]
    LC_ALL=C sort common/color_names | awk -f ../awk/colortbl.awk >common/colortbl.h
    cp common/ps_fontmap.txt common/ps_font_equiv.h
    perl common/mksvgfonts.pl common/{fontmap.cfg,ps_font_equiv.txt} |
        LC_ALL=C sort >>common/ps_font_equiv.h
    sed -i -e '/^GVC_t \*gvContext(void)/i extern gvplugin_library_t gvplugin_dot_layout_LTX_library;' \
        -e '/^GVC_t \*gvContext(void)/i static lt_symlist_t dot[2] = {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}};' \
        -e 's/gvNEWcontext(NULL, TRUE)/gvNEWcontext(dot, FALSE)/' gvc/gvc.c
    sed -i -E 's/__declspec ?\(dll(im|ex)port\)//' {cdt,cgraph,common,gvc,pack,pathplan,xdot}/*.[ch] \
        ../plugin/dot_layout/*.c
    rm cgraph/{cmpnd,main*,tester}.c cgraph/malloc.h common/{*gen,str*casecmp}.c gvc/gvbuffstderr.c \
        label/nrtmain.c pack/ptest.c
    sources=({cdt,cgraph,common,dotgen,gvc,label,pack,pathplan,xdot,../plugin/dot_layout}/*.c)
    link_dll gvc -fcommon -I{.,cdt,cgraph,common,dotgen,fdpgen,gvc,label,neatogen,pack,pathplan,xdot} \
        "${sources[@]}" -lpcre2-posix
    install -Dt "$prefix/include/graphviz" cdt/cdt.h cgraph/cgraph.h gvc/*.h pathplan/pathgeom.h \
        common/{arith,color,geom,textspan,types,usershape}.h
    describe libgvc 2.42.2 -lgvc graphviz
}

recipe_md4c() {
    link_dll md4c -O1 src/md4c.c
    cp src/md4c.h "$prefix/include"
    describe md4c 0.4.8 -lmd4c
}

recipe_nghttp2() {
    with_cmake -DENABLE_LIB_ONLY=ON -DENABLE_DOC=OFF
}

recipe_libpsl() {
    sed -i -E "/subdir\('(tools|tests|fuzz)'\)/d" meson.build
    echo com >list/public_suffix_list.dat # only cookies need the real list
    with_meson -Druntime=no
}

# Without the stores for cookies and HSTS, which Hotloupe does not use, it needs no SQLite.
recipe_libsoup3() {
    sed -i -E -e "s/dependency\('sqlite3'.*/declare_dependency()/" \
        -e "/^subdir\('(examples|fuzzing|po)'\)/d" meson.build
    sed -i -E '/-(jar|enforcer)-db\.c/d' libsoup/meson.build
    with_meson -D{tests,tls_check}=false
}

recipe_libjpeg_turbo() {
    with_cmake -DWITH_{SIMD,TURBOJPEG}=OFF -DENABLE_STATIC=OFF
}

recipe_tiff() {
    with_cmake -Dtiff-{tools,tests,contrib,docs}=OFF -D{cxx,lzma,zstd}=OFF
}

recipe_gdk_pixbuf() {
    with_meson -D{tests,installed_tests,man}=false -Dpng=enabled -Drelocatable=true
}

recipe_graphene() {
    with_meson -D{tests,installed_tests}=false
}

recipe_libepoxy() {
    cp -r /usr/include/{EGL,KHR} "$prefix/include"
    with_meson -Dtests=false -Degl=yes -Dglx=no -Dx11=false
}

recipe_gtk4() {
    # Wine 8 names a system font that Pango cannot load, which turns all text into boxes.
    sed -i 's/strcmp ("gtk-font-name", name) == 0/FALSE/' gdk/win32/gdkproperty-win32.c
    # It also lacks the keyboard layout DLLs that GDK reads, so ask it for modifiers and letters.
    local held='(GetKeyState (VK_CONTROL) < 0) * GDK_CONTROL_MASK'
    held+=' | (GetKeyState (VK_SHIFT) < 0) * GDK_SHIFT_MASK | (GetKeyState (VK_MENU) < 0) * GDK_ALT_MASK'
    local letter='BYTE keys[256] = {[VK_SHIFT] = state \& GDK_SHIFT_MASK ? 0x80 : 0}; WCHAR text[4];'
    letter+=' if (ToUnicode (vk, 0, keys, text, 4, 0) == 1) tmp_keyval = gdk_unicode_to_keyval (*text);'
    sed -i -e "/^_*gdk_win32_keymap_get_mod_mask/,/^}/s/^  return /&$held | /" \
        -e "/^  tmp_effective_group = group;/s/^/if (tmp_keyval == GDK_KEY_VoidSymbol) { $letter consumed_mod_bits = 0; }/" \
        gdk/win32/gdkkeys-win32.c
    sed -i -E "/^subdir\('(po|tools)'\)/d" meson.build
    with_meson -D{demos,build-examples,build-tests}=false -Dmedia-gstreamer=disabled
}

recipe_libadwaita_1() {
    sed -i "/^subdir('po')/d" meson.build
    with_meson -D{tests,examples,vapi}=false
}

# The SVG loader is written in Rust and is not built, so the installed theme's icons are drawn here.
recipe_icons() {
    local theme=$prefix/share/icons/Adwaita
    mkdir -p "$theme/symbolic"
    find /usr/share/icons/Adwaita/scalable -name '*-symbolic.svg' -print0 |
        xargs -0 -P "$(nproc)" -I '{}' gtk4-encode-symbolic-svg -o "$theme/symbolic" '{}' 32x32
    printf '%s\n' '[Icon Theme]' Name=Adwaita Directories=symbolic \
        '[symbolic]' Size=16 MinSize=8 MaxSize=512 Type=Scalable >"$theme/index.theme"
    install -m 644 -Dt "$prefix/share/licenses/icons" /usr/share/doc/adwaita-icon-theme/copyright
}

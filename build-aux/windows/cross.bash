# Where the cross-build keeps its things. Source it after common.bash.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/hotloupe-windows
target=x86_64-w64-mingw32
# shellcheck disable=SC2034 # for the scripts that source this
{
    prefix=$cache/prefix
    cross_file=$cache/tools/cross.ini
    cross_cc=$cache/tools/$target-gcc
}

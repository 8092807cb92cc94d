/* Where the installation lies. All is found from the library's own place, so the tree can move. */
#pragma once

#include <hotloupe/types.h>

typedef enum {
    HL_FOLDER_DATA,
    HL_FOLDER_SCHEMAS,
    HL_FOLDER_LOCALE,
    HL_FOLDER_GRAMMARS,
    HL_FOLDER_EXTENSIONS, /* plugins that other packages add */
    HL_FOLDER_CLI,        /* holds hotloupe-cli */
    HL_FOLDER_MANUAL,
} HlFolder;

HL_API char *hl_install_dup_folder(HlFolder folder);
HL_API GStrv hl_install_list_plugin_folders(void);

/* Takes the user's locale and binds the translations. A program calls it first. */
HL_API void hl_install_set_up_locale(void);

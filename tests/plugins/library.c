/* A library that is no plugin. A fixture links to it, and is given no way to find it. */
int fixture_library_value = 1;

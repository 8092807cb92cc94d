/* A library that is no plugin. A fixture links to it, and finds it only as a DLL beside itself. */
int fixture_library_value(void);

int fixture_library_value(void)
{
    return 1;
}

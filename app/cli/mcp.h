/* What the parts of `mcp` share. docs/assistants.md describes the tools. */
#pragma once

#include "trace-set.h"

#include <hotloupe/json.h>

/* The tools that are no views. A view's id has no underscore, and is never "render". */
#define MCP_LIST_TOOL "list_traces"
#define MCP_OPEN_TOOL "open_trace"
#define MCP_PICTURE_TOOL "render"

/* mcp-tools.c. Appends the JSON array of all tools. */
void mcp_list_tools(const HlRegistry *registry, GString *out);
const char *mcp_get_instructions(void);

/* mcp-call.c. Any thread. */
bool mcp_has_tool(const HlRegistry *registry, const char *name);
void mcp_read_arguments(HlJson *json, GPtrArray *parameters); /* from the object that is due */

/* Appends the members "content" and "isError". `request` has no view yet. */
void mcp_call_tool(const char *name, CliRequest request, GString *out);

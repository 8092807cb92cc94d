"""What every view prints of a profile, to hold one file against another."""
import json

WHOLE = [["functions"], ["flame-graph"], ["timeline"], ["markers"], ["frames"], ["loops"],
         ["pivot", "--by", "process,thread,module"]]
OF_FUNCTION = ["callers", "details", "source", "assembly", "flow-graph"]


def list_tables(run, trace, views=WHOLE, of_function=OF_FUNCTION, function=None):
    """`run` takes the words of a command, and returns its standard output. The function is the
    hottest unless one is named."""
    def ask(view, *options):
        return json.loads(run(view, trace, *options, "--format", "json"))

    info = ask("info")
    tables = {"info": {key: value for key, value in info.items() if key != "format"}}
    for metric in info["metrics"][1:]:
        tables["functions of " + metric["name"]] = ask("functions", "--metric", metric["name"])
    for words in views:
        tables[words[0]] = ask(*words)
    for row in tables["functions"]["rows"][:1]:
        for view in of_function:
            tables[view] = ask(view, "--function", function or row["function"])
    return tables

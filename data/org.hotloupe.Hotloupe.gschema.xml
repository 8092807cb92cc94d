<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="hotloupe">
  <schema id="org.hotloupe.Hotloupe" path="/org/hotloupe/Hotloupe/">
    <key name="color-scheme" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>'system'</default>
      <summary>Light or dark style</summary>
    </key>
    <key name="window-size" type="(ii)">
      <default>(1400, 900)</default>
      <summary>Size of a new window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether a new window is maximized</summary>
    </key>
    <key name="layouts" type="a{sv}">
      <default>{}</default>
      <summary>The layouts that the user has changed</summary>
      <description>For each layout’s id, its “version” (i) and its “root” (a{sv}): a tree of splits, panes and tabs.</description>
    </key>
    <key name="inlined-frames" type="b">
      <default>true</default>
      <summary>Whether inlined calls are shown as frames</summary>
    </key>
    <key name="presets" type="aa{sv}">
      <default>[]</default>
      <summary>Values of views’ options that the user has saved under a name</summary>
      <description>Each has “view” (s), “option” (s), “name” (s) and “value” (s).</description>
    </key>
    <key name="recent-files" type="aa{sv}">
      <default>[]</default>
      <summary>Traces opened lately, newest first</summary>
      <description>Each has “path” (ay), “summary” (s) and “opened” (x, Unix seconds).</description>
    </key>
    <key name="record" type="a{sv}">
      <default>{}</default>
      <summary>The last choices in the Record dialog</summary>
    </key>
    <key name="recordings" type="aa{sv}">
      <default>[]</default>
      <summary>How the latest traces were recorded, newest first</summary>
      <description>Each has “path” (ay), the file’s “version” (s), the “process” (s) that recorded it, and the “choices” (a{sv}) in the Record dialog.</description>
    </key>
    <key name="symbol-folders" type="aay">
      <default>[]</default>
      <summary>Folders to search for binaries, debug files and PDBs</summary>
    </key>
    <key name="symbol-servers" type="a(ss)">
      <default>[('microsoft', 'https://msdl.microsoft.com/download/symbols')]</default>
      <summary>Symbol servers</summary>
      <description>Each is a protocol, “microsoft”, “debuginfod” or “source”, and an address.</description>
    </key>
    <key name="server-consent" type="a{sv}">
      <default>{}</default>
      <summary>Whether each symbol server may be contacted</summary>
      <description>A boolean for each address. The user is asked about one that is not listed.</description>
    </key>
    <key name="source-map" type="a(say)">
      <default>[]</default>
      <summary>Where source files have moved to</summary>
      <description>Each is the start of recorded paths, and what takes its place on this machine.</description>
    </key>
    <key name="editor-command" type="s">
      <default>''</default>
      <summary>The command that opens a source file</summary>
      <description>{file} and {line} are filled in. If it is empty, the desktop’s text editor is used.</description>
    </key>
  </schema>
</schemalist>

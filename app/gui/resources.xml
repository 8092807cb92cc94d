<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotloupe/Hotloupe">
    <file>style.css</file>
    <file>window.ui</file>
    <file alias="gtk/help-overlay.ui">shortcuts.ui</file>
    <file alias="icons/scalable/apps/org.hotloupe.Hotloupe.svg">icons/org.hotloupe.Hotloupe.svg</file>
  <file alias="icons/scalable/actions/hotloupe-help-symbolic.svg">icons/hotloupe-help-symbolic.svg</file>
  </gresource>
</gresources>

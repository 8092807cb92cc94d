<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotloupe/Hotloupe/record">
    <file>command-output.ui</file>
    <file>live-bar.ui</file>
    <file>record-command.ui</file>
    <file>record-dialog.ui</file>
    <file>record-form.ui</file>
    <file>record-sampling.ui</file>
  </gresource>
</gresources>

<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotloupe/Hotloupe">
    <file>style.css</file>
    <file>bars/archive-bar.ui</file>
    <file>bars/code-bar.ui</file>
    <file>bars/compare-bar.ui</file>
    <file>bars/metric-picker.ui</file>
    <file>bars/quality-button.ui</file>
    <file>bars/search-bar.ui</file>
    <file>bars/server-bar.ui</file>
    <file>bars/status-bar.ui</file>
    <file>filter/filter-bar.ui</file>
    <file>filter/pattern-page.ui</file>
    <file>filter/share-page.ui</file>
    <file>filter/step-editor.ui</file>
    <file>filter/task-page.ui</file>
    <file>filter/time-page.ui</file>
    <file>help/help-window.ui</file>
    <file>options/options-dialog.ui</file>
    <file>panes/board.ui</file>
    <file>panes/layouts.ui</file>
    <file>panes/pane.ui</file>
    <file>panes/tab-label.ui</file>
    <file>preferences/plugins-page.ui</file>
    <file>preferences/preferences-window.ui</file>
    <file>saving/notes.ui</file>
    <file>saving/report-dialog.ui</file>
    <file>saving/save-dialog.ui</file>
    <file>views/list-option.ui</file>
    <file>views/view-controls.ui</file>
    <file>views/view-widget.ui</file>
    <file>window/modules-window.ui</file>
    <file>window/window.ui</file>
    <file>window/workspace.ui</file>
    <file alias="gtk/help-overlay.ui">window/shortcuts.ui</file>
    <file alias="icons/scalable/apps/org.hotloupe.Hotloupe.svg">icons/org.hotloupe.Hotloupe.svg</file>
    <file alias="icons/scalable/actions/hotloupe-help-symbolic.svg">icons/hotloupe-help-symbolic.svg</file>
  </gresource>
</gresources>

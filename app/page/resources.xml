<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotloupe/Hotloupe/page">
    <file>dom.js</file>
    <file>embedded.js</file>
    <file>filters.js</file>
    <file>flames.js</file>
    <file>grids.js</file>
    <file>keys.js</file>
    <file>lists.js</file>
    <file>live.js</file>
    <file>main.js</file>
    <file>numbers.js</file>
    <file>page.css</file>
    <file>page.html</file>
    <file>panes.js</file>
    <file>requests.js</file>
    <file>selection.js</file>
    <file>state.js</file>
    <file>tables.js</file>
    <file>traces.js</file>
    <file>views.js</file>
  </gresource>
</gresources>

"""What a test does with a page, in terms of the few things that each browser's driver can do."""
import json

from serving import wait_for


class Browser:
    def read(self, selector, value="each.textContent"):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})]"
                        f".map((each) => {value})")

    def settle(self):
        wait_for(lambda: self.read("body", "each.ariaBusy") == ["false"]
                 and not self.read("[aria-busy=true]"))

    def open(self, address):
        self.navigate("about:blank")
        self.navigate(address)
        self.settle()

    def go_back(self):
        address = self.run("location.href")
        self.run("history.back()")
        wait_for(lambda: self.run("location.href") != address)
        self.settle()

    def click(self, selector, text=None, clicks=1):
        """With the mouse, on the first element that has this text."""
        index = 0 if text is None else self.read(selector).index(text)
        element = f"document.querySelectorAll({json.dumps(selector)})[{index}]"
        self.run(f"({element}.closest('tr') ?? {element}).scrollIntoView({{block: 'nearest'}})")
        area = self.run(element + ".getBoundingClientRect().toJSON()")
        self.click_at(int(area["x"] + min(area["width"] / 2, 20)),
                      int(area["y"] + area["height"] / 2), clicks)
        self.settle()

    def press(self, key):
        self.send_key(key)
        self.settle()

    def enter(self, name, text):
        """Replaces the text of the box with this name."""
        self.run(f"document.getElementsByName('{name}')[0].focus()")
        self.run(f"document.getElementsByName('{name}')[0].select()")
        self.send_key("Backspace")
        self.send_text(text)
        self.press("Enter")

    def pick(self, selector, value):
        """From a menu, which is no part of the page and cannot be clicked."""
        self.read(selector, f"(each.value = {json.dumps(value)}, "
                            "each.dispatchEvent(new Event('change')))")
        self.settle()

    def is_in_sight(self, selector):
        return any(self.read(selector, """{
            const [inner, outer] = [each, each.closest('.content')].map(
                (element) => element.getBoundingClientRect());
            return inner.top >= outer.top && inner.bottom <= outer.bottom + 1; }"""))

    def list_requests(self):
        return self.run("performance.getEntriesByType('resource').map((each) => each.name)")

"""Using a page as a person does. A `page` may be a frame too, where it is only looked at."""

import numpy as np

from tests.support.pictures import pixels_of

DESKTOP = {"viewport": {"width": 1366, "height": 650}}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}

_FAULTS = """body => {
  const shown = (selector) => [...body.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const box = (one) => one.getBoundingClientRect();
  const name = (one) => one.id || one.textContent.slice(0, 30) || one.tagName;
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const [pictures, words] = [shown("section canvas"), shown("header, aside")];
  const controls = shown("button, input, #hint, #compass, #moment, #height");
  const footer = box(body.querySelector("footer"));
  const faults = [];
  const note = (fault, those) => faults.push(...those.map((one) => `${name(one)} ${fault}`));
  note("covers a picture", words.filter((one) => pictures.some((picture) => overlap(box(one), box(picture)))));
  note("runs under the controls", shown("#sheet").filter((one) => overlap(box(one), footer)));
  note("covers a control", controls.filter((a) => controls.some((b) => a !== b && overlap(box(a), box(b)))));
  note("is off the screen", controls.filter((one) => box(one).top < footer.top || box(one).bottom > innerHeight + 1));
  note("is too wide", shown("*").filter((one) => box(one).right > innerWidth + 1));
  note("is cut off", shown("div, span, button, header, aside").filter((one) => one.scrollWidth > one.clientWidth + 1));
  note("is too small to see", pictures.filter((one) => box(one).width < 220 || box(one).height < 160));
  note("differs in size", pictures.filter((one) => Math.abs(box(one).height - box(pictures[0]).height) > 1));
  note("is too short to slide", shown("input").filter((one) => box(one).width < 90));
  if (matchMedia("(pointer: coarse)").matches) {
    note("is too small to tap", shown("button, input").filter((one) => Math.min(box(one).width, box(one).height) < 44));
  }
  return faults;
}"""


def layout_faults(page):
    settle(page)
    return page.locator("body").evaluate(_FAULTS)


def settle(page):
    page.locator("body").evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def seen(page, panel=0):
    """The colours of a panel's picture."""
    settle(page)
    return pixels_of(page.locator("section canvas").nth(panel).screenshot())


def middle(locator):
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()


def swipe(page, *fingers):
    """Move fingers together, each from one point to another."""
    session = page.context.new_cdp_session(page)
    for share in (0, 0.2, 0.6, 1):
        spots = [np.add(start, share * np.subtract(end, start)) for start, end in fingers]
        points = [{"x": float(x), "y": float(y), "id": number} for number, (x, y) in enumerate(spots)]
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if share else "touchStart", "touchPoints": points}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    session.detach()

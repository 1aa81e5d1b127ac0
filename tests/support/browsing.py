"""Real keys for a page."""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)

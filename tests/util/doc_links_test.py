# SPDX-License-Identifier: MIT
"""The manual's links and paths lead somewhere, and so do the source's references to the manual."""
import re

import harness
import tap

README = harness.SOURCE / "README.md"
PAGES = [README, *sorted((harness.SOURCE / "docs").glob("*.md"))]
FOLDERS = [".ci", "bench", "cross", "examples", "include", "man", "scripts", "src", "tests"]
# Paths of other projects, which look like ours.
FOREIGN = {"src/amd/common/ac_rgp.c", "src/intel/perf"}


def read(path):
    return path.read_text(encoding="utf-8", errors="replace")


def find_anchors(text):
    """As GitHub and GitLab make them."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", text, re.M)}


def find_links(text):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in link]


def exists(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in find_anchors(read(target)))


class Links(harness.TestCase):
    def test_links_and_anchors_exist(self):
        self.assertEqual([(page.name, link) for page in PAGES for link in find_links(read(page))
                          if not exists(page, link)], [])

    def test_the_readme_lists_every_page(self):
        listed = {harness.SOURCE / link for link in find_links(read(README))}
        self.assertEqual(set(PAGES) - listed, {README})

    def test_paths_in_the_manual_exist(self):
        pattern = rf"`((?:{'|'.join(FOLDERS)})/[a-z0-9_./-]*)[` ]"
        paths = {path for page in PAGES for path in re.findall(pattern, read(page))}
        self.assertIn("scripts/test", paths)
        self.assertEqual([path for path in paths - FOREIGN if not exists(README, path)], [])

    def test_pages_named_in_the_source_exist(self):
        files = [path for folder in FOLDERS for path in (harness.SOURCE / folder).rglob("*")
                 if path.is_file() and path.suffix != ".pyc"]
        named = [(path.name, link) for path in files + list(harness.SOURCE.glob("meson*"))
                 for link in re.findall(r"docs/[\w-]+\.(?:md|png)(?:#[\w-]+)?", read(path))]
        self.assertTrue(named)
        self.assertEqual([pair for pair in named if not exists(README, pair[1])], [])

    def test_a_broken_link_is_found(self):
        links = find_links("[a](#limits) [b](#nowhere) [c](gone.md) [d](https://mesa3d.org/)")
        self.assertEqual([exists(README, link) for link in links], [True, False, False])


if __name__ == "__main__":
    tap.main()

"""Test results as JUnit XML, which CI services show."""

import os
import re
from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from hud.base.text import one_line
from hud.diagnose.cases.judging import Result

_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def render(results: Sequence[Result]) -> bytes:
    root = Element("testsuites", {"name": "hud test", **_totals(results)})
    by_file: dict[str, list[Result]] = {}
    for result in results:
        by_file.setdefault(_fit(os.path.relpath(result.case.path)), []).append(result)
    for file, of_file in by_file.items():
        suite = SubElement(root, "testsuite", {"name": file, **_totals(of_file)})
        suite.extend([_test(file, result) for result in of_file])
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _totals(results: Sequence[Result]) -> dict[str, str]:
    statuses = [result.status for result in results]
    return {
        "tests": str(len(results)),
        "failures": str(statuses.count("failed")),
        "errors": "0",
        "skipped": str(statuses.count("skipped")),
        "time": _seconds(results),
    }


def _test(file: str, result: Result) -> Element:
    name = _fit(f"{result.case.name} ({result.agent})")
    test = Element("testcase", name=name, classname=file.removesuffix(".toml"), file=file)
    test.set("time", _seconds([result]))
    if result.case.line:
        test.set("line", str(result.case.line))
    if result.status != "passed":
        tag = "failure" if result.status == "failed" else "skipped"
        reasons = [_fit(reason) for reason in result.reasons]
        SubElement(test, tag, message=reasons[0]).text = "\n".join(reasons)
    return test


def _seconds(results: Sequence[Result]) -> str:
    total_ms = sum(each.run.duration_ms for result in results for each in result.hooks)
    return f"{total_ms / 1000:.3f}"


def _fit(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", one_line(text))

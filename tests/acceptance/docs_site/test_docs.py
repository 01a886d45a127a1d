"""`curator docs`: what the site says, and that making and reading it has no other effect."""

import http.client
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from mes_curator.apps.docs_site.history_tables import FIELDS
from mes_curator.apps.docs_site.server import serving_page
from mes_curator.base.errors import SetupError
from support.browser import embedded, visit

HOSTILE = "</script><script>alert(1)</script>"


def write_docs(site, folder):
    result = site.command("docs", "--output", str(folder))
    assert result.exit_code == 0, result.output
    assert "warning" not in result.output
    return folder / "index.html"


def overview(manifest):
    return manifest["docs"]["doc.mes_curator.__overview__"]["block_contents"]


def test_before_a_first_load_it_creates_nothing_and_a_browser_needs_no_network(site, tmp_path):
    if has_comments := site.name != "sqlserver":
        site.sql(f"comment on table mes.item_prod is '{HOSTILE}'")

    page = write_docs(site, tmp_path)

    assert site.tables() == site.tables("curated_marts") == set()
    text = page.read_text("utf-8")
    defaults = overview(embedded(text, "manifest"))
    assert "item_prod) | event | every cycle | curated, from the delete log |" in defaults
    assert "uom) | reference | every cycle | not curated: the row stays |" in defaults
    source = embedded(text, "catalog")["sources"]["source.mes_curator.mes.item_prod"]
    assert source["metadata"]["comment"] == HOSTILE or not has_comments

    with visit(page.as_uri()) as seen:
        seen.page.get_by_role("heading", name="MES Curator").wait_for()
        seen.page.get_by_role("link", name="item_prod", exact=True).last.click()
        # The table is not built yet, so this comes from the YAML alone.
        seen.page.get_by_text("True for good output, false for rejects.").first.wait_for()
        seen.page.get_by_role("link", name="departures", exact=True).click()
        seen.page.get_by_text("When another record replaced this one.").first.wait_for()
        seen.page.get_by_role("link", name="item_prod", exact=True).last.click()
        seen.page.get_by_text("True for good output, false for rejects.").first.wait_for()
        seen.page.get_by_text("Compiled", exact=True).first.click()
        seen.page.get_by_text("is_in_mes").first.wait_for()
        seen.page.locator(".launcher-btn a").first.click()
        seen.page.get_by_text("Lineage Graph").first.wait_for()
        seen.page.evaluate("location.hash = '#!/macro/macro.mes_curator.live'")
        seen.page.get_by_text("with every column of the curated table").first.wait_for()
        assert seen.incidents == []


def test_it_gives_the_schedule_sql_and_macros_of_this_site_and_curates_nothing(site, tmp_path):
    site.curate("uom")
    site.curate("item_prod")
    site.insert("uom", uom_id=1)
    config = "update curated.staging_type_config set {} where staging_type_id = '{}'"
    site.sql(config.format("curate_frequency = 90", "uom"))
    site.sql(config.format("is_enabled = :no", "wo"), no=False)
    before = site.tables(), site.marks("uom")
    for node in site.dbt.manifest.nodes.values():
        node.compiled, node.compiled_code = False, None

    text = write_docs(site, tmp_path).read_text("utf-8")
    manifest, catalog = embedded(text, "manifest"), embedded(text, "catalog")

    assert "uom) | reference | every 90 min |" in overview(manifest)
    assert "wo) | event | disabled |" in overview(manifest)
    assert (site.tables(), site.marks("uom")) == before
    assert site.rows("curated.uom") == []

    models = {n["name"]: n for n in manifest["nodes"].values() if n["resource_type"] == "model"}
    assert [name for name, node in models.items() if "{{" in node.get("compiled_code", "{{")] == []
    assert "qty_prod" in models["item_prod"]["compiled_code"]
    for kind in ("versions", "departures"):
        assert {f"{name}_{kind}" for name in site.session.plan["types"]} <= set(models)
        page = models[f"item_prod_{kind}"]
        built = set(catalog["nodes"][page["unique_id"]]["columns"])
        inherited = set(models["item_prod"]["columns"]) if kind == "versions" else {"row_id"}
        assert built == set(page["columns"]) == inherited | set(FIELDS[kind])
        assert all(column["description"] for column in page["columns"].values())
        assert page["unique_id"] not in site.dbt.manifest.nodes
    ours = [each for each in manifest["macros"].values() if each["package_name"] == "mes_curator"]
    shown = {each["name"]: each["description"] for each in ours if each["docs"]["show"]}
    assert {"watermark", "mes_deletes", "live", "is_stale", "oee_ratios"} <= set(shown)
    assert "| `oee` | OEE % |" in shown["measure_definitions"]
    assert all(shown.values()) and "{{ watermark() }}" in shown["watermark"]


def test_it_replaces_its_own_page_and_no_other(site, tmp_path, monkeypatch):
    # Compiling the models is most of a page's time.
    monkeypatch.setattr(site.dbt, "run_models", lambda *_: SimpleNamespace(exception=None))
    page = write_docs(site, tmp_path)
    write_docs(site, tmp_path)
    page.write_text("<h1>Intranet</h1>")

    result = site.command("docs", "-o", str(tmp_path))

    assert result.exit_code == 2
    assert "not a page that the curator wrote" in result.output
    assert page.read_text() == "<h1>Intranet</h1>"


def get(port, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_the_server_gives_one_page_to_this_machine_only():
    with serving_page("café", 0) as url:
        address, port = urlsplit(url).hostname, urlsplit(url).port
        assert address == "127.0.0.1"
        assert get(port, "/") == get(port, "/index.html", Host=f"localhost:{port}") == (200, "café")
        assert get(port, "/profiles.yml")[0] == 404
        assert get(port, "/", Host="elsewhere.invalid")[0] == 403
        with pytest.raises(SetupError, match="Choose another with --port"), serving_page("", port):
            pass

"""Signing in and out, and whose namespace a page is in."""

import pytest

from tagwell_server.sessions import Sessions
from tagwell_server.tokens import Tokens


def test_a_link_means_the_same_record_under_any_token(visit_as, visitor, server, served):
    served.add("Mine.", id="shared-id")
    other = server.new_namespace()
    server.store.namespace(other).add("Theirs.", id="shared-id")
    (link,) = (each["href"] for each in visitor.get("/").select("a.content"))
    assert visit_as(server.token()).get(link).text(".current .content") == "Mine."
    assert visit_as(server.token(other)).get(link).status == 403


def test_signing_out_revokes_a_links_token_and_no_other(memory):
    sessions, tokens = Sessions(memory.store), Tokens(memory.store)
    by_token = sessions.open(tokens.create("laptop", None)[1])
    by_link = sessions.redeem(sessions.new_code())
    assert sessions.token_of(by_link).expires_at
    for session in (by_link, by_token, by_link):
        sessions.close(session)
    assert [token.name for token in tokens.all()] == ["laptop"]


def test_the_sign_in_page_leads_back_to_all_namespaces(visit_as):
    assert visit_as(None).get("/").texts("pre") == [
        "tagwell serve --sign-in",
        "tagwell tokens create NAME --all-namespaces",
    ]


def test_a_space_after_a_name_opens_no_second_namespace(visit_as, server):
    server.store.namespace("copy").add("Here.")
    page = visit_as(server.token()).get("/namespaces", q="copy ")
    assert [link["href"] for link in page.select("#results a")] == ["/?namespace=copy"]


@pytest.mark.parametrize("is_read_only", [True, False])
def test_a_reader_is_offered_no_change_and_can_make_none(visit_as, server, served, is_read_only):
    served.add("I never eat meat.", id="a", properties=["speaker:user"])
    if is_read_only:
        token = server.token(served.namespace, read_only=True)
    else:
        tokens = Tokens(server.store)
        _, token = tokens.create(served.namespace, "elsewhere", also_read=[served.namespace])
    reader, where = visit_as(token), f"?namespace={served.namespace}&id=a"
    for path in ("/record", "/brief", "/import"):
        page = reader.get(path + where)
        assert (page.status, page.select("main form[method=post]")) == (200, [])
    for path in ("/brief", "/import/dismiss", "/import/choices/a"):
        assert reader.post(path + where, {"id": "a"}).status == 403
    assert reader.get(f"/import/choices/a{where}").status == 403


def test_no_parameter_reads_another_namespace(visitor, server, served):
    served.add("A quokka of mine.")
    server.store.namespace(other := server.new_namespace()).add("A quokka of theirs.")
    for path in ("/", "/timeline", "/brief", "/deleted"):
        assert "theirs" not in visitor.get(path, q="quokka", also_read=other).text()
        assert visitor.get(path, namespace=other).status == 403

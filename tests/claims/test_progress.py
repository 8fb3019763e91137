import asyncio

import mcp
import pymupdf
from chemextract.tools.mcp_server import create_server


def test_reading_a_patent_reports_progress_page_by_page(tmp_path):
    document = pymupdf.open()
    document.new_page().insert_text((72, 100), "Summary of the invention")
    document.new_page().insert_text((72, 100), "What is claimed is:\n1. A compound which is 4-chlorophenol.")
    document.save(tmp_path / "patent.pdf")
    notes = []

    async def note(progress, total, message):
        notes.append((progress, message))

    async def session():
        async with mcp.Client(create_server([tmp_path])) as client:
            return await client.call_tool("extract_claims", {"path": "patent.pdf"}, progress_callback=note)

    assert asyncio.run(session()).structured_content["claims"][0]["compounds"] == ["4-chlorophenol"]
    assert notes == [(1, "searching page 2"), (2, "reading page 2")]

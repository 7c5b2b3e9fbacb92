"""The document from which Google's client libraries build their methods."""

from typing import Any

from tameez.serve.comments import AnalyzeCommentRequest, AnalyzeCommentResponse

ANALYZE = "v1alpha1/comments:analyze"
BATCH = "batch"


def discovery_document(root_url: str) -> dict[str, Any]:
    schemas: dict[str, Any] = {}
    for message in (AnalyzeCommentRequest, AnalyzeCommentResponse):
        schema = message.model_json_schema(ref_template="{model}")
        schemas |= schema.pop("$defs") | {message.__name__: schema}
    analyze = {
        "id": "commentanalyzer.comments.analyze",
        "description": "Score one comment.",
        "path": ANALYZE,
        "httpMethod": "POST",
        "parameters": {},
        "request": {"$ref": AnalyzeCommentRequest.__name__},
        "response": {"$ref": AnalyzeCommentResponse.__name__},
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "title": "tameez, in the format of the Perspective API",
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "batchPath": BATCH,
        "parameters": {
            name: {"type": "string", "location": "query"}
            for name in ("key", "alt", "fields", "prettyPrint", "quotaUser")
        },
        "schemas": {name: {"id": name, **_plain(schema)} for name, schema in schemas.items()},
        "resources": {"comments": {"methods": {"analyze": analyze}}},
    }


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """Discovery has an older dialect of JSON Schema, in which every field is optional and none is null."""
    schema = schema.get("anyOf", [schema])[0]
    plain = {key: schema[key] for key in ("$ref", "type", "enum") if key in schema}
    plain |= {key: _plain(schema[key]) for key in ("items", "additionalProperties") if key in schema}
    if "properties" in schema:
        plain["properties"] = {name: _plain(field) for name, field in schema["properties"].items()}
    return plain

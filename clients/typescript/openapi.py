"""Print the OpenAPI document of the installed server, from which `src/schema.ts` is generated."""

import json

from fastapi import FastAPI

from tagwell_server.http import routes

app = FastAPI(generate_unique_id_function=routes.operation_id)
routes.install(app)
print(json.dumps(app.openapi()))

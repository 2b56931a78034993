# The MCP server over HTTP. docs/install.md says how to run it.
FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.mjs --bin-only
# Node 24 has its own SQLite, so the optional libsql is left out.
RUN npm prune --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund

FROM node:24-slim
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/examples /app/examples
COPY --from=build /app/LICENSE /app/LICENSE
# A named volume takes the owner of the folder that it is mounted on.
RUN install -d -o node -g node -m 700 /data && ln -s /app/dist/porchlight.cjs /usr/local/bin/porchlight
ENV PORCHLIGHT_DATA_DIR=/data PORCHLIGHT_DEFAULT_VIEW=text PORCHLIGHT_FOLLOW_REDIRECTS=true
USER node
EXPOSE 8000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8000/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["porchlight"]
CMD ["--transport", "streamable-http", "--host", "0.0.0.0", "--port", "8000"]

# The context is the package's root: a checkout, or an installed package, which has dist/ in place of src/.
FROM node:24.20.0-bookworm-slim AS build
WORKDIR /build
COPY . .
# Codex and Bun are most of the download, and only tests use them.
RUN if [ -d src ]; then \
      npm pkg delete devDependencies.@openai/codex devDependencies.bun \
      && npm ci --ignore-scripts --no-audit \
      && npm run build; \
    fi
RUN npm pkg delete devDependencies scripts && npm install --omit=dev --ignore-scripts --no-audit && chmod -R a+rX .

FROM node:24.20.0-bookworm-slim
WORKDIR /app
COPY --from=build /build/package.json /build/LICENSE ./
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/dist dist
COPY --from=build /build/docs/runbooks.md docs/
RUN ln -s /app/dist/cli/main.js /usr/local/bin/turnwatch
# The service runs as whoever owns NanoClaw's files, and makes a private folder of its own in here.
RUN mkdir -m 1777 /data
ENV NODE_ENV=production TURNWATCH_HOST=0.0.0.0 TURNWATCH_PORT=13338 TURNWATCH_DATA=/data/turnwatch
USER 1000:1000
VOLUME /data
EXPOSE 13338
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.TURNWATCH_PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["turnwatch"]
CMD ["serve"]

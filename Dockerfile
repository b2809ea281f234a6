# Both need Node 24; the first also needs npm and a shell.
ARG BUILD_IMAGE=node:24-bookworm-slim
ARG RUNTIME_IMAGE=gcr.io/distroless/nodejs24-debian12:nonroot

FROM ${BUILD_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc tsconfig.json LICENSE ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY src src
COPY config/generate config/generate
RUN node --import tsx config/generate/build.ts /image

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="Sluice" org.opencontainers.image.licenses="Apache-2.0"
# Distroless images keep Node off the PATH.
ENV PATH="/nodejs/bin:${PATH}" NODE_ENV=production
WORKDIR /app
COPY --from=build /image ./
# By number, so that the kubelet can check runAsNonRoot.
USER 65532:65532
EXPOSE 8080 8081 9443
# No shell in between, so that SIGTERM reaches the controller.
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["--help"]

# From the repository's root:
#   docker build -f kubectl-statusagg/Dockerfile -t localhost/kubectl-statusagg:v0.2.0 .
ARG BUILDER=rust:1.95-bookworm

FROM ${BUILDER} AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY conformance conformance
COPY kubectl-statusagg kubectl-statusagg
# Naming the target keeps the flag away from procedural macros, which cannot be static.
RUN target=$(rustc --print host-tuple) \
 && RUSTFLAGS='-C target-feature=+crt-static' \
    cargo build --release --locked --package kubectl-statusagg --target "$target" \
 && cp "target/$target/release/kubectl-statusagg" /

FROM scratch
# For API servers whose certificates come from a public authority.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /kubectl-statusagg /
COPY LICENSE /
USER 65532:65532
ENTRYPOINT ["/kubectl-statusagg"]

# The scorecard custom test. scripts/scorecard-image fills root/ with the program and the
# libraries that it links to, so there is no base image to pull.
FROM scratch
COPY root/ /
ENV PATH=/usr/local/bin
USER 65532:65532
CMD ["statusagg-conformance", "scorecard"]

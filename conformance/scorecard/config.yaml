# For a bundle's tests/scorecard/config.yaml. Put in the name under which you pushed the image.
apiVersion: scorecard.operatorframework.io/v1alpha3
kind: Configuration
metadata:
  name: config
stages:
- tests:
  - image: statusagg-conformance:latest
    entrypoint: [statusagg-conformance, scorecard]
    labels:
      suite: statusagg
      test: operator-status

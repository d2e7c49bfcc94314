{%- let name = self::quoted(instance.name) -%}
{%- let labels = instance.labels() -%}
{%- macro metadata() -%}
metadata:
  name: {{ name }}
  namespace: {{ self::quoted(instance.namespace) }}
  labels: {{ labels }}
{%- endmacro -%}

# Its rights come from `manifests rbac`, with the same selection.
---
apiVersion: v1
kind: ConfigMap
{{ metadata() }}
data:{% if files.is_empty() %} {}{% endif %}
{%- for (file, content) in files %}
  {{ file }}: {{ self::quoted(content) }}
{%- endfor %}
---
apiVersion: apps/v1
kind: Deployment
{{ metadata() }}
spec:
  replicas: {{ args.replicas }}
  selector:
    matchLabels: {{ labels }}
  template:
    metadata:
      labels: {{ labels }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        {#- Rules are read at the start, so a change to them has to replace the pods. #}
        statusagg.io/config-checksum: crc32-{{ checksum }}
    spec:
      automountServiceAccountToken: {{ args.hub_context.is_none() }}
      {%- if args.hub_context.is_none() %}
      serviceAccountName: {{ name }}
      {%- endif %}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - labelSelector:
          matchLabels: {{ labels }}
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      containers:
      - name: statusagg
        image: {{ self::quoted(args.image.as_deref().unwrap_or(self::LOCAL_IMAGE)) }}
        args:
        - aggregate
        {%- for argument in arguments %}
        - {{ self::argument(argument) }}
        {%- endfor %}
        {%- if files.contains_key("rules.json") %}
        - --rules=/etc/statusagg/config/rules.json
        {%- endif %}
        {%- if files.contains_key("providers.json") %}
        - --clusterprofile-provider-file=/etc/statusagg/config/providers.json
        {%- endif %}
        {%- if kubeconfigs.is_some() %}
        - --member-kubeconfig=/etc/statusagg/kubeconfigs
        {%- endif %}
        - {{ self::argument("--context={}"|format(args.hub_context.as_deref().unwrap_or(self::OWN_CONTEXT))) }}
        - --watch
        - --leader-elect
        - --lease={{ instance.namespace }}/{{ instance.name }}
        - "--listen=[::]:8080"
        - --log-format=json
        env:
        - name: KUBECONFIG
          value: /etc/statusagg/config/kubeconfig:/etc/statusagg/members/kubeconfig
        ports:
        - {name: http, containerPort: 8080}
        {%- for (probe, path, failures) in [("startup", "healthz", 30), ("liveness", "healthz", 6), ("readiness", "readyz", 3)] %}
        {{ probe }}Probe:
          httpGet: {path: /{{ path }}, port: http}
          periodSeconds: 10
          timeoutSeconds: 5
          failureThreshold: {{ failures }}
        {%- endfor %}
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {memory: 512Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: config, mountPath: /etc/statusagg/config, readOnly: true}
        - {name: members, mountPath: /etc/statusagg/members, readOnly: true}
        {%- if kubeconfigs.is_some() %}
        - {name: kubeconfigs, mountPath: /etc/statusagg/kubeconfigs, readOnly: true}
        {%- endif %}
      volumes:
      - name: config
        configMap:
          name: {{ name }}
      - name: members
        secret:
          secretName: {{ self::quoted(args.members_secret) }}
          optional: {{ args.instance.aggregate.judge.members.members.is_empty() && args.hub_context.is_none() }}
          items:
          - {key: kubeconfig, path: kubeconfig}
      {%- if let Some(secret) = kubeconfigs %}
      - name: kubeconfigs
        secret:
          secretName: {{ self::quoted(secret) }}
      {%- endif %}


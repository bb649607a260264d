# One run from three generators. Pods 0 to 2 are the shards; pod 3 waits for them and merges, and
# its exit status is the verdict. They share nothing but a volume.
apiVersion: v1
kind: ConfigMap
metadata:
  name: redquake-scenario
data:
  scenario.yaml: |
    name: three-generators
    seed: 1
    target: redis://redis:6379
    load: {rate: 30000, duration: 60s}
    workloads: [cache]
    thresholds: [p99 < 10ms]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: redquake-runs
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: redquake
spec:
  completionMode: Indexed
  # Both are SHARDS + 1.
  completions: 4
  parallelism: 4
  # A shard that ran again would be out of step with the others.
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 1200
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {batch.kubernetes.io/job-name: redquake}
      containers:
        - name: redquake
          # Built from ci/Dockerfile.
          image: redquake:latest
          imagePullPolicy: IfNotPresent
          env:
            - {name: SHARDS, value: "3"}
            # For every pod to start and load its keys.
            - {name: LEAD_SECONDS, value: "90"}
            # From the start until the merge gives up on a shard.
            - {name: PATIENCE_SECONDS, value: "600"}
            - {name: SCENARIO, value: /scenario/scenario.yaml}
            - name: RUN
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
            - name: REDQUAKE_PASSWORD
              valueFrom:
                secretKeyRef: {name: redquake, key: password, optional: true}
          workingDir: /runs
          command: [sh, -euc]
          args:
            - |
              mkdir -p "$RUN"
              cd "$RUN"
              # The first pod sets the start for all: a link is made whole or not at all.
              echo $(($(date +%s) + LEAD_SECONDS)) >"start-at.$JOB_COMPLETION_INDEX"
              ln "start-at.$JOB_COMPLETION_INDEX" start-at 2>/dev/null || true
              start=$(cat start-at)
              shard=$((JOB_COMPLETION_INDEX + 1))
              if [ "$shard" -le "$SHARDS" ]; then
                redquake run "$SCENARIO" --shard "$shard/$SHARDS" --start-at "$start" --out "shard-$shard" || true
                exec touch "done-$shard"
              fi
              for shard in $(seq "$SHARDS"); do
                until [ -e "done-$shard" ] || [ "$(date +%s)" -gt $((start + PATIENCE_SECONDS)) ]; do
                  sleep 1
                done
                set -- "$@" "shard-$shard"
              done
              exec redquake merge "$@" --out merged
          resources:
            # No limit on CPU: a throttled generator would be late.
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: runs, mountPath: /runs}
            - {name: scenario, mountPath: /scenario, readOnly: true}
      volumes:
        - name: runs
          persistentVolumeClaim: {claimName: redquake-runs}
        - name: scenario
          configMap: {name: redquake-scenario}

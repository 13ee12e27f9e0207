# Stateless replicas over one S3 bucket, for Kubernetes 1.30 or later. See docs/deployment.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: solverd
spec:
  # The autoscaler owns the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: solverd
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: solverd
      # Each pod has counters of its own, so Prometheus must scrape the pods and not the Service.
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        prometheus.io/path: /metrics
    spec:
      automountServiceAccountToken: false
      # These variables would start with SOLVERD_, like the server's own.
      enableServiceLinks: false
      # The pause below, the 25 seconds that requests in flight get, and some slack.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: solverd
      volumes:
        - name: tokens
          secret:
            secretName: solverd-tokens
      containers:
        - name: solverd
          # Replace with the name under which you pushed the image.
          image: solverd:0.5.0
          ports:
            - name: http
              containerPort: 8080
          # The AWS_* settings.
          envFrom:
            - secretRef:
                name: solverd
          env:
            # Named so that no pod starts without it, and stores on its own disk.
            - name: SOLVERD_STORE
              valueFrom:
                secretKeyRef:
                  name: solverd
                  key: SOLVERD_STORE
            # A file can hold an old token and a new one at once, which a rotation needs.
            - name: SOLVERD_TOKEN_FILE
              value: /tokens/write
            - name: SOLVERD_READ_TOKEN_FILE
              value: /tokens/read
            - name: SOLVERD_MEMORY
              value: 1536MiB
            - name: SOLVERD_THREADS
              value: "2"
            - name: SOLVERD_LOG_FORMAT
              value: json
          volumeMounts:
            - name: tokens
              mountPath: /tokens
              readOnly: true
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
            limits:
              memory: 2Gi
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # SIGTERM closes the listener at once, so first let every proxy drop this endpoint.
            preStop:
              sleep:
                seconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: solverd
spec:
  selector:
    app.kubernetes.io/name: solverd
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: solverd
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: solverd
  minReplicas: 3
  maxReplicas: 12
  # Not memory: a healthy cache is always full.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 60
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: solverd
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: solverd

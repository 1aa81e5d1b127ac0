# Serves an exported model:
#   docker build -t bondner .
#   docker run --rm -p 127.0.0.1:8000:8000 -v "$PWD/out/fast:/model:ro" bondner
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/bondner && /opt/bondner/bin/pip install --no-cache-dir --no-compile /source/light

FROM python:3.12-slim
COPY --from=build /opt/bondner /opt/bondner
ENV PATH=/opt/bondner/bin:$PATH
USER nobody
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["bondner"]
CMD ["serve", "/model", "--host", "0.0.0.0", "--port", "8000"]

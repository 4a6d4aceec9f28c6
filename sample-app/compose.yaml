# Real servers for the sample. Start one broker, since they share the port. README.md has the commands.
services:
  activemq:
    profiles: [activemq]
    image: apache/activemq-classic:6.1.7
    ports: ['127.0.0.1:61613:61613']

  artemis:
    profiles: [artemis]
    image: apache/activemq-artemis:2.40.0
    environment:
      ARTEMIS_USER: sample
      ARTEMIS_PASSWORD: sample
    ports: ['127.0.0.1:61613:61613']

  rabbitmq:
    profiles: [rabbitmq]
    image: rabbitmq:4
    environment:
      RABBITMQ_DEFAULT_USER: sample
      RABBITMQ_DEFAULT_PASS: sample
    configs:
      - source: rabbitmq-plugins
        target: /etc/rabbitmq/enabled_plugins
    ports: ['127.0.0.1:61613:61613']

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: sample
      POSTGRES_PASSWORD: sample
    ports: ['127.0.0.1:5432:5432']

configs:
  rabbitmq-plugins:
    content: '[rabbitmq_stomp].'

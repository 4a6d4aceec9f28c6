import jakarta.jms.ConnectionFactory;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory;

/** Each broker through its own client: OpenWire for ActiveMQ, Core for Artemis. */
final class Brokers {
  static ConnectionFactory factory(String family, String url, String login, String password) {
    if (family.equals("artemis")) return new ActiveMQJMSConnectionFactory(url, login, password);
    var factory = new ActiveMQConnectionFactory(login, password, url);
    factory.setWatchTopicAdvisories(false);
    return factory;
  }
}

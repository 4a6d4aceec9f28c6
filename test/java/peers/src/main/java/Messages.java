import com.fasterxml.jackson.databind.JsonNode;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Map;

/** Turns JSON into JMS messages and back. The field that holds the body says which kind it is. */
final class Messages {
  static Message build(Session session, JsonNode json) throws JMSException, IOException {
    Message message = withBody(session, json);
    for (var property : json.path("properties").properties()) {
      message.setObjectProperty(property.getKey(), plain(property.getValue()));
    }
    if (json.has("correlationId")) message.setJMSCorrelationID(json.get("correlationId").asText());
    if (json.has("type")) message.setJMSType(json.get("type").asText());
    return message;
  }

  static Map<String, Object> describe(Message message) throws JMSException {
    if (message == null) throw new IllegalStateException("No message came");
    var json = new HashMap<String, Object>();
    if (message instanceof TextMessage text) json.put("text", text.getText());
    if (message instanceof BytesMessage) json.put("bytes", message.getBody(byte[].class));
    if (message instanceof MapMessage) json.put("map", message.getBody(Map.class));
    if (message instanceof ObjectMessage object) json.put("object", object.getObject());

    var properties = new HashMap<String, Object>();
    for (Object name : Collections.list((Enumeration<?>) message.getPropertyNames())) {
      properties.put((String) name, message.getObjectProperty((String) name));
    }
    json.put("properties", properties);
    json.put("messageId", message.getJMSMessageID());
    json.put("correlationId", message.getJMSCorrelationID());
    json.put("type", message.getJMSType());
    json.put("priority", message.getJMSPriority());
    json.put("expiration", message.getJMSExpiration());
    json.put("persistent", message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT);
    return json;
  }

  private static Message withBody(Session session, JsonNode json) throws JMSException, IOException {
    if (json.has("text")) return session.createTextMessage(json.get("text").asText());
    if (json.has("object")) return session.createObjectMessage(json.get("object").asText());
    if (json.has("bytes")) {
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(json.get("bytes").binaryValue());
      return message;
    }
    MapMessage message = session.createMapMessage();
    for (var entry : json.get("map").properties()) message.setObject(entry.getKey(), plain(entry.getValue()));
    return message;
  }

  private static Object plain(JsonNode value) throws IOException {
    return JsonLines.JSON.treeToValue(value, Object.class);
  }
}
